import pytest

from indexer.words.whisper.scripts import foreign_tokens, token_bytes

TOKENS = {
    "latin": b" the",
    "accent": "é".encode(),
    "digits": b" 12,",
    "devanagari": " है".encode(),
    "danda": "।".encode(),
    "start of devanagari": "ह".encode()[:2],
    "end of a letter": "ह".encode()[2:],
    "arabic": "ب".encode(),
    "start of arabic": "ب".encode()[:1],
    "han": "中".encode(),
}


@pytest.mark.parametrize(
    ("language", "own"),
    [
        ("hi", {"devanagari", "danda", "start of devanagari"}),
        ("ur", {"arabic", "start of arabic"}),
        ("fr", {"latin", "accent"}),
        ("zh", {"han", "latin", "accent"}),
    ],
)
def test_a_language_keeps_its_own_letters_and_what_all_scripts_share(language, own):
    foreign = {list(TOKENS)[number] for number in foreign_tokens(list(TOKENS.values()), language)}

    assert TOKENS.keys() - foreign == own | {"digits", "end of a letter"}


def test_a_token_is_turned_back_into_its_bytes():
    assert token_bytes("Ġà¤¹à¥Ī") == " है".encode()
