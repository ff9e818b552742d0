import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog import hierarchy_file
from catalog.errors import InvalidInput
from catalog.hierarchy import UNSORTED, Concept, Hierarchy
from catalog.hierarchy_file import default_hierarchy, format_hierarchy, parse_hierarchy


def load_example(name):
    if name == "missing.jpg":
        raise InvalidInput("cannot read missing.jpg")
    return name.encode()


def parse(text):
    return parse_hierarchy(text, "h.yaml", load_example)[:2]


def read_back(hierarchy):
    content, pictures = format_hierarchy(hierarchy, 1)
    return parse_hierarchy(content, "h.yaml", pictures.__getitem__)[0]


def test_long_and_short_forms():
    hierarchy, renames = parse("""
        concepts:
          Medicine:
            descriptions: a hospital
            examples: [a.jpg]
            children:
              surgery: [an operation, "a  scalpel"]
              x_ray:
        tags:
          blood: blood
    """)
    assert hierarchy.concepts == (
        Concept("medicine", ("a hospital",), (b"a.jpg",)),
        Concept("medicine/surgery", ("an operation", "a scalpel")),
        Concept("medicine/x_ray"),
        Concept("blood", ("blood",), is_tag=True),
        Concept(UNSORTED),
    )
    assert renames == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_saved_on_windows(encoding):
    hierarchy, _ = parse("concepts:\r\n  café: a café\r\n".encode(encoding))
    assert hierarchy.concepts[0] == Concept("café", ("a café",))


def test_concepts_may_be_listed():
    hierarchy, _ = parse("concepts:\n- a:\n    children: [b, c: an\u200b eye]\n- d")
    listed = (Concept("a"), Concept("a/b"), Concept("a/c", ("an eye",)), Concept("d"))
    assert hierarchy.concepts[:-1] == listed


@pytest.mark.parametrize(
    ("concept", "message"),
    [
        (Concept("sport"), "already"),
        (Concept("medecine/eye"), 'Did you mean "medicine"'),
        (Concept("blood/fresh"), "stand alone"),
        (Concept("unsorted/rest"), "stand alone"),
        (Concept("sport/ball", is_tag=True), "stand alone"),
    ],
)
def test_a_concept_is_added_only_where_it_fits(concept, message):
    with pytest.raises(InvalidInput, match=message):
        default_hierarchy().with_concept(concept)


def test_children_follow_a_rename_unless_they_moved_elsewhere():
    _, renames = parse("""
        concepts:
          health:
            was: medicine
            children:
              surgery: {children: {eye: }}
              scans: {was: medicine/imaging, children: {ct: }}
              teeth:
          dentistry: {was: Medicine/Teeth}
    """)
    assert renames == {
        "medicine": "health",
        "medicine/surgery": "health/surgery",
        "medicine/surgery/eye": "health/surgery/eye",
        "medicine/imaging": "health/scans",
        "medicine/imaging/ct": "health/scans/ct",
        "medicine/teeth": "dentistry",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1: no concepts"),
        ("tags:\n  blood:", "1: no concepts"),
        ("concept:\n  a:", '1: no key "concept". Did you mean "concepts"'),
        ("concepts:\n  a:\n    description: x", '3: .*Did you mean "descriptions"'),
        ("concepts:\n  a/b:", '2: "a/b" cannot name a concept'),
        ("concepts:\n  open heart:", '2: "open heart" cannot name a concept'),
        ("concepts:\n  a:\n  A:", '3: "a" is already a concept'),
        ("concepts:\n  a:\ntags:\n  a:", '4: "a" is already a concept'),
        ("concepts:\n  a:\ntags:\n  b:\n    children: {c: }", '5: no key "children"'),
        ("concepts:\n  a:\n  - eye\n  - ear", "2: .*descriptions or narrower concepts"),
        ("concepts:\n  a: {children: [b, b]}", '2: "a/b" is already a concept'),
        ("concepts:\n  unsorted:", '2: "unsorted" is built in'),
        ("concepts:\n  a: '...'", "2: '...' is not a description"),
        ('concepts:\n  a: "x\\0"', "2: .* is not a description"),
        ("concepts:\n  a: " + "x" * 301, "2: .*limit of 300"),
        ("concepts:\n  a:" + "\n  - an x" * 33, "35: 33 descriptions"),
        ("concepts:\n  a:\n    examples: missing.jpg", "3: cannot read missing.jpg"),
        ("concepts:\n  a:\n  b: {was: a}", '3: "b" was "a", which still exists'),
        ("concepts:\n  a: {was: c}\n  b: {was: c}", '3: "c" has already become "a"'),
        ("concepts: " + "{a: {children: " * 13 + "}}" * 13, "1: .*limit of 12 levels"),
        ("concepts:" + "".join(f"\n  c{i}:" for i in range(2001)), "2002: .*limit of 2000"),
    ],
    ids=lambda value: value[:30],
)
def test_mistake_is_named_with_its_line(text, message):
    with pytest.raises(InvalidInput, match=f"^h.yaml:{message}"):
        parse(text)


def test_examples_are_limited_in_all(monkeypatch):
    monkeypatch.setattr(hierarchy_file, "MAX_EXAMPLE_BYTES", 8)
    with pytest.raises(InvalidInput, match=r'3: "b\.jpg" takes the examples past the limit'):
        parse("concepts:\n  a: {examples: a.jpg}\n  b: {examples: b.jpg}")


def test_default_is_broad_and_deep_in_medicine():
    hierarchy = default_hierarchy()
    assert (~hierarchy.is_tag).sum() > 150
    for path in ("education/slides", "news", "sport", "nature", "food", "transport"):
        assert path in hierarchy
    assert "medicine/surgery/laparoscopy" in hierarchy
    assert all(hierarchy.is_tag[hierarchy.position(t)] for t in ("blood", "face", "child"))
    assert read_back(hierarchy).concepts == hierarchy.concepts


@given(
    name=st.sampled_from(["no", "null", "1", "children", "tags", "手術"]),
    text=st.text(st.sampled_from("a :#-'\"[{&*!é"), max_size=150),
)
def test_any_name_and_description_survive_a_round_trip(name, text):
    description = " ".join(f"{text}a".split())
    concepts = Concept(name, (description,), (b"a.jpg",)), Concept(f"{name}/{name}")
    hierarchy = Hierarchy([*concepts, Concept(UNSORTED)])
    assert read_back(hierarchy).concepts == hierarchy.concepts
