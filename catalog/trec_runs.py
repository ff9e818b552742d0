"""Rankings as trec_eval reads them."""

from collections.abc import Mapping, Sequence


def format_run(rankings: Mapping[str, Sequence[str]]) -> str:
    """Scores count down, since trec_eval orders by them and would break a tie in its own way."""
    return "".join(
        f"{topic} Q0 {document} {rank} {len(ranking) - rank + 1} shotbase\n"
        for topic, ranking in rankings.items()
        for rank, document in enumerate(ranking, start=1)
    )
