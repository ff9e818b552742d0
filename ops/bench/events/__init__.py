"""Events, picture cues and speakers: `shotbase bench events`."""
