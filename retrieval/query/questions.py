"""Whether a text asks something. People often leave out the question mark."""

import re

from catalog.folding import fold

_MARKS = "?¿？؟"  # noqa: RUF001
_OPENINGS = (
    "how|what|when|where|which|who|whose|why|is|are|do|does|did|should",
    "combien|comment|pourquoi|quand|quel|quelle|quels|quelles|qui|qu'est|a quoi|ou",
    "wann|warum|was|welche|welcher|welches|wer|wie|wo|wozu",
    "como|cual|cuales|cuando|cuanto|cuantos|cuantas|donde|para que|por que|que|quien",
)
_OPENING = re.compile(rf"\s*({'|'.join(_OPENINGS)})\b")


def is_question(text: str) -> bool:
    return any(mark in text for mark in _MARKS) or bool(_OPENING.match(fold(text)))
