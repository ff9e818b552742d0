import pytest

from ops.cli.output import printable


@pytest.mark.parametrize(
    "text", ["9.41\u202fAM.mov", "\u0645\u06cc\u200c\u0631\u0648\u0645", "\u624b\u3000\u8853"]
)
def test_the_spaces_and_joiners_of_ordinary_text_are_printed(text):
    assert printable(text) == text


@pytest.mark.parametrize("character", ["\x1b", "\x9b", "\r", "\n", "\u2028", "\u202e", "\udce9"])
def test_what_a_terminal_would_obey_is_not(character):
    assert printable(f"a{character}b") == "a\N{REPLACEMENT CHARACTER}b"
