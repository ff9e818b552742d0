import pytest

from catalog.errors import InvalidInput
from catalog.glossary import format_glossary, parse_glossary, tidied_terms

TERMS = ["cystic duct", "1,25-dihydroxyvitamin D", "Crohn's"]


@pytest.mark.parametrize("form", ["{}", '"{}",,', "{};", "\u2022\t{}", "12. {}", " \u201c{}\u201d"])
def test_the_marks_of_lists_and_spreadsheets_are_no_part_of_a_term(form):
    assert tidied_terms([form.format(term) for term in (*TERMS, *TERMS)]) == TERMS


@pytest.mark.parametrize("divider", [",", ", ", ";", "\t"])
def test_a_line_of_several_cells_is_refused(divider):
    with pytest.raises(InvalidInput, match="one on each line"):
        tidied_terms([f"aorta{divider}the largest artery"])


def test_a_file_keeps_its_version_wherever_sorting_has_put_it():
    assert parse_glossary("\r\n".join(sorted(format_glossary(TERMS, 7)))) == (sorted(TERMS), 7)
