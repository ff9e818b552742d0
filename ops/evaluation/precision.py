"""Average precision."""

from collections.abc import Collection, Sequence


def average_precision(ranking: Sequence[str], relevant: Collection[str]) -> float:
    """The threads paper's Eq. 6. What is relevant but not ranked counts as precision 0."""
    ranks = [rank for rank, document in enumerate(ranking, start=1) if document in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, start=1)) / max(len(relevant), 1)
