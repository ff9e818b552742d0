"""The concept index (ClassMiner, section 6.2)."""
