"""Concepts combined with and, or and not.

    either  = both {"or" both}
    both    = operand {"and" operand}
    operand = "not" operand | "(" either ")" | ["~"] name

`not` takes exactly the shots that its operand leaves. It narrows a search and protects nothing:
a shot that only *may* show blood passes `not blood`, though a deny on blood would close it.
"""

import re
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.blame import blaming
from catalog.errors import InvalidInput
from catalog.hierarchy import Hierarchy
from catalog.shot_table import ShotTable, intersects
from indexer.concepts.scorer import DETECTED_ODDS
from retrieval.contents import Contents

MAX_LENGTH = 2000  # characters
MAX_NAMES = 32
MAX_DEPTH = 16

_TOKEN = re.compile(r"[()~]|[^\s()~]+")
_DETECTED = 1 / (1 + np.exp(-DETECTED_ODDS))


@dataclass(frozen=True, slots=True)
class Name:
    position: int
    anywhere: bool = False  # also where it is detected in a shot that is filed elsewhere


@dataclass(frozen=True, slots=True)
class Not:
    operand: "Expression"


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple["Expression", ...]


Expression: TypeAlias = Name | Not | And | Or


def parse_expression(text: str, hierarchy: Hierarchy) -> Expression:
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"a concept expression has {MAX_LENGTH:,} characters at most")
    return _Parser(text, hierarchy).whole()


def under_concept(contents: Contents, position: int) -> Mask:
    return filed_under(contents.hierarchy, contents.shots, position)


def filed_under(hierarchy: Hierarchy, shots: ShotTable, position: int) -> Mask:
    """The shots filed at or below a concept, or carrying a tag."""
    subtree = hierarchy.subtree(position)
    return intersects(shots.tags, subtree) if hierarchy.is_tag[position] else subtree[shots.concept]


def satisfying(contents: Contents, expression: Expression) -> Mask:
    match expression:
        case Name(position, anywhere):
            filed = under_concept(contents, position)
            return filed | (contents.scores(position) >= _DETECTED) if anywhere else filed
        case Not(operand):
            return ~satisfying(contents, operand)
        case And(operands):
            return reduce(np.logical_and, (satisfying(contents, one) for one in operands))
        case Or(operands):
            return reduce(np.logical_or, (satisfying(contents, one) for one in operands))


def clarity(contents: Contents, expression: Expression) -> Floats:
    """How clear a case each shot is, from 0 to 1: its concept scores, by fuzzy logic."""
    match expression:
        case Name(position):
            return contents.scores(position)
        case Not(operand):
            return 1 - clarity(contents, operand)
        case And(operands):
            return reduce(np.minimum, (clarity(contents, one) for one in operands))
        case Or(operands):
            return reduce(np.maximum, (clarity(contents, one) for one in operands))


def _position(hierarchy: Hierarchy, name: str) -> int:
    """The end of a path will do, such as "soccer" for sport/soccer, if no other path has it."""
    ending = f"/{name.lower()}"
    paths = [concept.path for concept in hierarchy.concepts if f"/{concept.path}".endswith(ending)]
    if not paths or name.lower() in paths:
        return hierarchy.position(name)
    if len(paths) > 1:
        raise InvalidInput(f'several concepts are named "{name}". Use one of: {", ".join(paths)}')
    return hierarchy.position(paths[0])


class _Lexeme(NamedTuple):
    text: str  # empty at the end
    place: int  # of its first character, from 1


class _Parser:
    def __init__(self, text: str, hierarchy: Hierarchy) -> None:
        tokens = [_Lexeme(found[0], found.start() + 1) for found in _TOKEN.finditer(text)]
        self._ahead = [_Lexeme("", len(text) + 1), *reversed(tokens)]
        self._hierarchy = hierarchy
        self._names = 0

    def whole(self) -> Expression:
        expression = self._either(0)
        if not self._take(""):
            raise self._expected('"and", "or" or the end')
        return expression

    def _either(self, depth: int) -> Expression:
        operands = [self._both(depth)]
        while self._take("or"):
            operands.append(self._both(depth))
        return Or(tuple(operands)) if len(operands) > 1 else operands[0]

    def _both(self, depth: int) -> Expression:
        operands = [self._operand(depth)]
        while self._take("and"):
            operands.append(self._operand(depth))
        return And(tuple(operands)) if len(operands) > 1 else operands[0]

    def _operand(self, depth: int) -> Expression:
        if depth > MAX_DEPTH:
            raise self._error(f'brackets and "not" nest {MAX_DEPTH} deep at most')
        if self._take("not"):
            return Not(self._operand(depth + 1))
        if self._take("("):
            inner = self._either(depth + 1)
            if not self._take(")"):
                raise self._expected('"and", "or" or ")"')
            return inner
        return self._name(anywhere=self._take("~"))

    def _name(self, *, anywhere: bool) -> Name:
        if self._ahead[-1].text.lower() in ("", "(", ")", "~", "and", "or", "not"):
            raise self._expected("a concept")
        self._names += 1
        if self._names > MAX_NAMES:
            raise self._error(f"an expression names {MAX_NAMES} concepts at most")
        with blaming(self._place):
            position = _position(self._hierarchy, self._ahead[-1].text)
        self._ahead.pop()
        return Name(position, anywhere)

    def _take(self, word: str) -> bool:
        found = self._ahead[-1].text.lower() == word
        if found:
            self._ahead.pop()
        return found

    def _expected(self, what: str) -> InvalidInput:
        found = self._ahead[-1].text[:200]
        return self._error(f"expected {what}, but " + (f'found "{found}"' if found else "it ends"))

    def _error(self, message: str) -> InvalidInput:
        return InvalidInput(f"{self._place}: {message}")

    @property
    def _place(self) -> str:
        return f"concept, character {self._ahead[-1].place}"
