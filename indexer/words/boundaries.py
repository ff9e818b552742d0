"""Where a sentence ends, and which scripts leave their words unmarked."""

import regex

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}"
UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")

_STOP = r"[\p{Sentence_Terminal}…]++[\p{Pe}\p{Pf}\"']*+"
SENTENCE_END = regex.compile(f"{_STOP}$")

# Within a row. A Latin stop needs a space after it, since it also stands in "2.5".
SENTENCE = regex.compile(rf"\S.*?(?:{_STOP}(?!\S)|(?![.!?…]){_STOP}|$)")
