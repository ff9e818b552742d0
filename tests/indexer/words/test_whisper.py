"""The parts around the model, with a scripted one in its place."""

from dataclasses import replace
from itertools import combinations_with_replacement, pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from catalog.errors import InvalidInput
from catalog.settings import Settings
from indexer.words.whisper.files import converted, speech_models
from indexer.words.whisper.glossary import Glossary
from indexer.words.whisper.listener import Reading, words_of
from indexer.words.whisper.recogniser import Recogniser
from indexer.words.whisper.timing import best_division
from indexer.words.whisper.writing import looping, write


class Scripted:
    """Its tokens are bytes. It would say these texts, with these log probabilities."""

    def __init__(self, texts):
        self.texts, self.said = {b">" + text: value for text, value in texts.items()}, [b""]

    def extend(self, parents, tokens):
        first = len(self.said)
        self.said += [self.said[row] + bytes([t]) for row, t in zip(parents, tokens, strict=True)]
        return range(first, len(self.said)), np.array(list(map(self.logits, self.said[first:])))

    def append(self, parent, tokens):
        first = len(self.said)
        rows = [
            self.extend([row], [token])
            for row, token in zip(
                [parent, *range(first, first + len(tokens) - 1)], tokens, strict=True
            )
        ]
        return rows[-1][0][0], np.concatenate([logits for _, logits in rows])

    def logits(self, said):
        logits = np.full(256, -50.0)
        for text, likelihood in self.texts.items():
            if len(text) >= len(said) and text.startswith(said):
                token = (text + b"\0")[len(said)]
                logits[token] = np.logaddexp(logits[token], likelihood)
        return logits


def decoded(texts, *terms):
    draft = write(Scripted(texts), b">", np.zeros(256), 0)
    tokens = [bytes([token]) for token in draft.tokens[: -max(looping(draft.tokens), 1)]]
    for first, stop, text in Glossary(terms).respellings(draft, tokens, str.encode)[::-1]:
        tokens[first:stop] = [text.encode()]
    return b"".join(tokens).decode()


def test_the_likeliest_text_wins_though_its_first_letter_is_not_the_likeliest():
    assert decoded({b" ab": -1.2, b" ac": -1.2, b" de": -1}) == " de"


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ([], " the sis tic duct."),
        (["cystic"], " the cystic duct."),
        (["cystic duct", "cystic"], " the cystic duct."),
        (["mystic"], " the sis tic duct."),
        (["pancreatic"], " the sis tic duct."),
    ],
    ids=["none", "near", "overlapping", "far from the sound", "spelt otherwise"],
)
def test_a_term_is_taken_only_if_it_is_near_in_spelling_and_in_sound(terms, expected):
    texts = {"sis tic": 0, "sistick": -0.5, "cystic": -3, "pancreatic": -3, "mystic": -20}

    assert decoded({f" the {t} duct.".encode(): v for t, v in texts.items()}, *terms) == expected


def test_a_loop_is_cut_short_and_a_word_said_thrice_is_not():
    assert decoded({b" no no no more": 0}) == " no no no more"
    assert decoded({b" Well." + b" Thank you." * 30: 0}).count("Thank") == 1


@pytest.mark.parametrize("seed", range(10))
def test_no_division_of_the_sound_fits_better(seed):
    fit = np.random.default_rng(seed).normal(size=(4, 7))

    def total(starts):
        return sum(row[a:b].sum() for row, (a, b) in zip(fit, pairwise([*starts, 7]), strict=True))

    best = max(total([0, *rest]) for rest in combinations_with_replacement(range(8), 3))
    assert total(best_division(fit)) == pytest.approx(best)


def test_tokens_are_joined_into_whole_letters_and_words_without_their_pauses():
    tokens = [b" Yes", b".", b" caf", b"\xc3", b"\xa9", "中".encode(), "文".encode()]

    words = list(words_of(tokens, [0, 0.5, 1, 4.8, 4.9, 5, 6, 7]))

    assert [word.text for word in words] == [" Yes.", " café", "中", "文"]
    assert np.allclose([word[:2] for word in words], [(0, 0.5), (4.1, 5), (5, 6), (6, 7)])


@pytest.mark.parametrize(
    ("setting", "stated", "spoken", "likelihood", "expected"),
    [
        ("", "", "en", -0.1, ["base en"]),
        ("", "", "en", -0.6, ["small en"]),
        ("", "", "fr", -0.1, ["small fr"]),
        ("", "de", "en", -0.1, ["small de"]),
        ("", "", "fr", -1.5, []),
        ("", "", "la", -0.6, []),  # stands for singing without words
        ("acme/whisper-large", "", "en", -0.6, ["large en"]),
    ],
)
def test_the_quick_model_is_trusted_with_clear_english_alone(
    monkeypatch, setting, stated, spoken, likelihood, expected
):
    def listener(model, *_):
        size = model.repository.rpartition("-")[2]
        return SimpleNamespace(
            hear=lambda _: SimpleNamespace(
                languages={spoken: 1.0}, no_speech=0.6 * (spoken == "la")
            ),
            read=lambda _, language, __: Reading([f"{size} {language}"], likelihood),
        )

    monkeypatch.setattr("indexer.words.whisper.recogniser._listener", listener)
    settings = replace(Settings.from_environment(), speech_model=setting)

    assert Recogniser(settings, stated, []).words_in(np.zeros(1)) == expected


def test_a_model_that_cannot_serve_is_refused_with_the_cause(tmp_path):
    with pytest.raises(InvalidInput, match=r'such as openai/whisper-base.*not "large"'):
        speech_models("large")
    [model] = speech_models(str(tmp_path))
    with pytest.raises(InvalidInput, match=r"lacks .*config\.json"):
        converted(model, tmp_path / "models")
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(InvalidInput, match="not a multilingual Whisper"):
        converted(model, tmp_path / "models")
