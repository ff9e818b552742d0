"""Semantic threads (de Rooij, sections 5 and 6): pruning, clustering and ordering."""
