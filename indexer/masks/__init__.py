"""Faces and text in a video, as tracks of boxes to cover. Nobody is identified, nothing is read."""
