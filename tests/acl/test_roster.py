import pytest

from acl.roster import read_roster
from catalog.errors import InvalidInput


def read(text, column=""):
    return read_roster(text, "class.csv", column, ["student"], {"student", "tutor", "visitor"})


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("user\n007\nzoe\u0308\n", ""),
        ("Class of 2030\r\n\r\nName;User name\r\nBond, J.;007\r\n;\r\nZ; zoë \r\n", ""),
        ("User\tStudent ID\nx\t007\ny\tzoë", "student id"),
    ],
)
def test_a_list_as_a_registry_saves_it(text, column):
    assert read(text, column) == {"007": ["student"], "zoë": ["student"]}


def test_a_column_of_roles_adds_to_those_given():
    roster = read('user,role\nann,"Tutor; visitor"\nbob,')
    assert roster == {"ann": ["student", "tutor", "visitor"], "bob": ["student"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ann\nbob", 'no header row with a column "user"'),
        ("user\n", "lists no user"),
        ("user\nann\nAnn", ':3: "Ann" is already on line 2'),
        ("user\n=cmd()", ":2: .* cannot name a user"),
        ("user,role\n,tutor", ":2: the row names no user"),
        ("user,role\nann,admin", ':2: "admin" sees everything'),
        ("user,role\nann,tuter", ':2: no role "tuter". Did you mean "tutor"'),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(InvalidInput, match=message):
        read(text)
