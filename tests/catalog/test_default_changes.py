from hashlib import sha256

from catalog.default_changes import first_default_hierarchy, with_newest_defaults
from catalog.hierarchy import UNSORTED, Concept, Hierarchy
from catalog.hierarchy_file import default_hierarchy


def test_every_change_to_the_default_hierarchy_is_listed():
    released = "f64b56c4ff0b994a3113fc8aa94374912d828a900f33beaca0f5bca9ba81d372"
    first = [(c.path, c.descriptions, c.is_tag) for c in first_default_hierarchy().concepts]
    assert sha256(repr(first).encode()).hexdigest() == released


def test_untouched_library_catches_up_and_keeps_its_positions():
    first = first_default_hierarchy()
    updated = with_newest_defaults(first)
    assert set(updated.concepts) == set(default_hierarchy().concepts)
    assert [updated.position(c.path) for c in first.concepts] == list(range(len(first)))
    assert with_newest_defaults(updated).concepts == updated.concepts


def test_what_an_administrator_wrote_or_removed_stays_so():
    own = (Concept("blood", ("a nosebleed",), is_tag=True), Concept("ward"), Concept(UNSORTED))
    assert with_newest_defaults(Hierarchy(own)).concepts == own
