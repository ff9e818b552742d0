"""Whether a text asks something. People often leave out the question mark."""

import re

from catalog.folding import fold

# Chosen on the tuning halves of questions.yaml and queries.yaml, in benchmarks/search/.
_OF_AN_ANSWER, _OF_A_MENTION = 0.29, 0.32

_MARKS = "?¿？؟"  # noqa: RUF001
_OPENINGS = (
    "how|what|when|where|(in )?which|who|whose|why|is|are|do|does|did|has|should",
    "combien|comment|pourquoi|quand|(de )?quel(le)?s?|qui|qu'est|a quoi|ou",
    "wann|warum|was|(in )?welche[mnrs]?|wer|wie|wo|wodurch|womit|woran|wozu",
    "como|cual|cuales|cuando|cuanto|cuantos|cuantas|donde|para que|por que|que|quien",
)
_OPENING = re.compile(rf"\s*({'|'.join(_OPENINGS)})\b")


def is_question(text: str) -> bool:
    return any(mark in text for mark in _MARKS) or bool(_OPENING.match(fold(text)))


def least_likeness(text: str) -> float:
    """Of a passage that matches. Any statement is a little like a text that does not ask."""
    return _OF_AN_ANSWER if is_question(text) else _OF_A_MENTION
