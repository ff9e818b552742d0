"""Mining, storing, searching and showing the words of videos."""
