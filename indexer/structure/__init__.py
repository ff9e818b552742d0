"""Shots, groups, scenes and skims (ClassMiner, sections 3 and 5)."""
