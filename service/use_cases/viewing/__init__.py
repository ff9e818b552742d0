"""Looking at the library: lists, outlines, playback, transcripts and threads."""
