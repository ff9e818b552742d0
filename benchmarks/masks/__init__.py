"""How much of faces and text the masks cover, how much else, and at what cost."""
