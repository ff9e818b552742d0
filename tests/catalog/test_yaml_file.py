import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.errors import InvalidInput
from catalog.yaml_file import MAX_BYTES, parse_yaml, read_content

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40)
)


def test_scalars_stay_text():
    items = parse_yaml("[no, 1.10, 010, 1:30, 2030-06-30]", "f.yaml").items()
    assert [item.text() for item in items] == ["no", "1.10", "010", "1:30", "2030-06-30"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    fields = parse_yaml("a: é\r\nb: [x]\r\n".encode(encoding), "f.yaml").fields("a", "b")
    assert (fields["a"].text(), fields["b"].line) == ("é", 2)


def test_text_pasted_from_a_mail_keeps_its_indents_and_loses_its_curly_quotes():
    pasted = "a:\n\xa0\xa0b:\xa0\u201cward 3\u201d\n  c: \u201cx\u201d or \u201cy\u201d"
    fields = parse_yaml(pasted, "f.yaml").fields("a")["a"].fields("b", "c")
    assert (fields["b"].text(), fields["c"].text()) == ("ward 3", "\u201cx\u201d or \u201cy\u201d")


def test_nothing_is_an_empty_mapping_or_list_and_a_scalar_is_a_list_of_one():
    fields = parse_yaml("a:\nb: null\nc: 'null'\n---\n", "f.yaml").fields("a", "b", "c")
    assert fields["a"].entries() == fields["b"].items() == []
    assert [item.text() for item in fields["c"].items()] == ["null"]


def test_an_alias_repeats_its_anchor():
    fields = parse_yaml("a: &staff [x, y]\nb: *staff", "f.yaml").fields("a", "b")
    assert [item.text() for item in fields["b"].items()] == ["x", "y"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("rules: 1\nrules: 2", 'f.yaml:2: "rules" is already given at line 1'),
        ("\nrulse: 1", 'f.yaml:2: no key "rulse". Did you mean "rules"?'),
        ("rules:\n\t- a", "f.yaml:2: not valid YAML.*not tabs"),
        ("rules: 1\n---\nrules: 2", "f.yaml:3: a second document"),
        ("- a", 'f.yaml:1: expected "key: value" pairs, found a list'),
        ("rules: &a [*a]", 'f.yaml:1: no anchor "&a"'),
        ("rules: [!student a]", 'f.yaml:1: unexpected tag "!student"'),
        ("\nrules: é x".encode("cp1252"), "f.yaml:2: .*Save it as UTF-8"),
        pytest.param("[" * 100 + "]" * 100, "nested more than", id="deep"),
        pytest.param(ALIAS_BOMB, "aliases repeat", id="alias bomb"),
        pytest.param("#" * (MAX_BYTES + 1), "larger than the limit", id="large"),
    ],
)
def test_errors_name_the_place_and_the_cause(content, message):
    with pytest.raises(InvalidInput, match=message):
        parse_yaml(content, "f.yaml").fields("rules")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InvalidInput, match=r"gone\.yaml: No such file"):
        read_content(tmp_path / "gone.yaml")


@given(st.text("a:-[]{},&*!?|>'\"#%\n \t") | st.binary())
def test_any_content_gives_a_node_or_an_error_with_its_place(content):
    try:
        place = parse_yaml(content, "f.yaml").file
    except InvalidInput as error:
        place = str(error).partition(":")[0]
    assert place == "f.yaml"
