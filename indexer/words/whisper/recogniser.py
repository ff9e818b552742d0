"""Which model hears each window of a video, and in which language."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from catalog.arrays import Floats
from catalog.settings import Settings
from catalog.words import Line
from indexer.models import PublishedModel
from indexer.words.whisper.files import converted, speech_models
from indexer.words.whisper.glossary import Glossary
from indexer.words.whisper.listener import Listener

_ANOTHER_LANGUAGE = 0.8  # probability; a few words on their own are often misjudged
_SURE = -1.0  # mean log probability of a token; below Whisper's own limit, a text is dropped
_CLEAR = -0.35  # whole windows of a clearly recorded consultation lie above -0.2
_NO_SPEECH = 0.5  # probability; what is then heard in music must be clear to count
_QUICK_MODELS_LANGUAGE = "en"


class Recogniser:
    """The quick model is trusted with clear English alone. A model is loaded once it is needed."""

    def __init__(self, settings: Settings, language: str, terms: Sequence[str]) -> None:
        self.language = language  # of the last window
        self._is_stated = bool(language)
        self._settings, self._glossary = settings, Glossary(terms)
        *self._quick, self._thorough = speech_models(settings.speech_model)

    def words_in(self, samples: Floats) -> list[Line]:
        quick = self._quick if self.language in ("", _QUICK_MODELS_LANGUAGE) else []
        words: list[Line] = []
        for model in (*quick, self._thorough):
            is_quick = model is not self._thorough
            listener = _listener(model, self._settings.models, self._settings.threads)
            heard, language = listener.hear(samples), self.language
            if not self._is_stated:
                language = next_language("" if is_quick else language, heard.languages)
            if is_quick and language != _QUICK_MODELS_LANGUAGE:
                continue
            reading = listener.read(heard, language, self._glossary)
            is_doubted = heard.no_speech >= _NO_SPEECH
            if reading.likelihood >= (_CLEAR if is_doubted else _SURE):
                self.language, words = language, reading.words
            if is_doubted or reading.likelihood >= _CLEAR:
                break
        return words


def next_language(current: str, probabilities: Mapping[str, float]) -> str:
    likeliest = max(probabilities, key=probabilities.__getitem__)
    if probabilities[likeliest] >= _ANOTHER_LANGUAGE:
        return likeliest
    # Whisper often wavers between Hindi and Urdu, which sound alike.
    return current or ("hi" if likeliest == "ur" else likeliest)


@cache
def _listener(model: PublishedModel, models: Path, threads: int | None) -> Listener:
    return Listener(converted(model, models), threads)
