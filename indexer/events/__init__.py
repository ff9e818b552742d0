"""Presentations, dialogs and clinical operations (ClassMiner, section 4)."""
