"""No call or route escapes: each has a leak check, or refuses all but administrators."""

import re
from random import Random

import pytest

from acl.policy import Effect, Policy, Principal, Rule, Target
from catalog.vocabulary import Level
from service.api.http.app import http_app
from tests.service.leaks.worlds import World, all_checks, random_library
from tests.support.wire import METHODS, bearer, outcome

CHECKED = {subject for check in all_checks() for subject in check.subjects}
PUBLIC = {subject for check in all_checks() if check.public for subject in check.subjects}


@pytest.fixture(scope="module")
def world(postgres, encoder, tmp_path_factory):
    """Ann may export everything, and is no administrator."""
    hierarchy, videos, _ = random_library(Random(0))
    with World(postgres, encoder, tmp_path_factory.mktemp("all"), hierarchy, videos[:1]) as served:
        everything = Rule(Effect.ALLOW, Target(), Level.EXPORT, users=("ann",))
        served.govern(Policy(rules=(everything,)), [Principal("ann", frozenset())])
        yield served


@pytest.fixture(scope="module")
def routes(world):
    """By endpoint, those that are not the JSON form of a call."""
    rules = http_app(world.library).url_map.iter_rules()
    return [rule for rule in rules if rule.endpoint not in METHODS]


def test_every_call_has_a_check_or_is_refused_to_all_but_admins(world):
    unguarded = [
        name
        for name in METHODS.keys() - CHECKED
        for headers in (world.headers["ann"], {**world.root, "shotbase-as": "ann"})
        for send in world.wire.ways_to(name)
        if outcome(send, headers, name) != "PERMISSION_DENIED"
    ]

    assert not set(unguarded), "add a check in tests/service/leaks/checks/"


def test_every_route_has_a_check(routes):
    assert not {rule.endpoint for rule in routes} - CHECKED, "add one in leaks/checks/"


def test_every_check_names_a_call_or_a_route(routes):
    assert not CHECKED - METHODS.keys() - {rule.endpoint for rule in routes}


@pytest.mark.parametrize("headers", [{}, bearer("sb_made_up"), {"shotbase-as": "root"}])
def test_nothing_is_answered_without_a_token(world, routes, headers):
    assert not _answered(world.wire, routes, headers)


def test_the_holder_of_a_link_is_a_stranger_to_all_but_the_player(world, routes):
    made = world.wire.over_grpc(world.root, "Links.CreateLink", clip={"video": world.videos[0].id})
    opened = world.wire.over_grpc({}, "Links.OpenLink", secret=made.path.partition("#")[2])
    held = {"authorization": opened.authorization}

    endpoints = {rule.rule: rule.endpoint for rule in routes}
    reached = {
        endpoints.get(name, (name, way)) for name, way in _answered(world.wire, routes, held)
    }

    media = "captions", "master_playlist", "playlist", "poster", "segment"
    assert reached == {("Library.GetPlayback", "over_http"), *(f"media.{one}" for one in media)}
    as_root = held | {"shotbase-as": "root"}
    assert outcome(world.wire.over_http, as_root, "Auth.WhoAmI") == "UNAUTHENTICATED"


def _answered(wire, routes, headers):
    """All that is not public, and yet does not ask for a token."""
    outcomes = {
        (name, send.__name__): outcome(send, headers, name)
        for name in METHODS.keys() - PUBLIC
        for send in wire.ways_to(name)
    } | {
        (rule.rule, verb): outcome(wire.fetch, headers, re.sub("<.*?>", "0", rule.rule), verb)
        for rule in routes
        for verb in rule.methods - {"HEAD", "OPTIONS"}
        if rule.endpoint not in PUBLIC
    }
    return {asked: told for asked, told in outcomes.items() if told != "UNAUTHENTICATED"}
