"""Reading pictures and sound from files as people have them."""
