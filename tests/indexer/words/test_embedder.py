import pytest

from catalog.settings import Settings
from indexer.words.embedder import open_embedder


def test_the_graph_agrees_with_the_model_card(monkeypatch):
    monkeypatch.setattr("indexer.words.embedder.DIMENSIONS", 768)
    embed = open_embedder(Settings.from_environment().models).passage
    question = embed("Wer hat das Lied Achy Breaky Heart geschrieben?")
    answer = embed(
        "Achy Breaky Heart is a country song written by Don Von Tress. Originally titled "
        "Don't Tell My Heart and performed by The Marcy Brothers in 1991."
    )

    assert question @ answer == pytest.approx(0.9598, abs=0.005)
    assert embed("What is the tallest mountain in Japan?") @ answer == pytest.approx(0.69, abs=0.02)
