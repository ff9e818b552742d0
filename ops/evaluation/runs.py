"""Running a topic's search, with or without a round of relevance feedback."""

from collections.abc import Collection, Mapping

from ops.evaluation.trec_files import document_of
from shotbase import Client
from shotbase.v1.search_pb2 import SearchRequest


class TopicSearch:
    """Ranks documents: shots by their ids, or else videos by their names."""

    def __init__(self, client: Client, depth: int, *, by_video: bool, exact: bool = False) -> None:
        self._client, self._depth, self._by_video, self._exact = client, depth, by_video, exact

    def rounds(
        self, topic: Mapping[str, str], relevant: Collection[str], marked: int
    ) -> tuple[list[str], list[str]]:
        """The rankings before and after a user marks so many first hits by what is `relevant`."""
        first = self._hits(topic, [], [])
        seen = list(first.items())[:marked]
        right = [shot for document, shot in seen if document in relevant]
        wrong = [shot for document, shot in seen if document not in relevant]
        return list(first), list(self._hits(topic, right, wrong) if seen else first)

    def frozen_ranking(
        self, topic: Mapping[str, str], relevant: Collection[str], marked: int
    ) -> list[str]:
        """The marked hits keep their places, so any gain is in what the user has not yet seen."""
        before, after = self.rounds(topic, relevant, marked)
        return list(dict.fromkeys(before[:marked] + after))[: self._depth]

    def _hits(self, topic: Mapping[str, str], right: list[str], wrong: list[str]) -> dict[str, str]:
        """The id of each document's best shot, best first."""
        request = SearchRequest(
            loose="text" in topic,
            right=right,
            wrong=wrong,
            group_by="video" if self._by_video else "",
            exact=self._exact,
        )
        for field, value in topic.items():
            setattr(request, field, value)
        hits = self._client.search_pages(request, self._depth).hits
        return {
            document_of(hit.video) if self._by_video else hit.shot_id: hit.shot_id for hit in hits
        }
