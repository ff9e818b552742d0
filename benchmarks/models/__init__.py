"""The picture model against its successor, SigLIP 2."""
