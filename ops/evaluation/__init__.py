"""Measuring search against relevance judgements, as TRECVID does."""
