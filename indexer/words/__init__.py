"""Words with times: subtitles, speech and the text of slides."""
