"""Random libraries that are fully known, served on real ports, and the users who probe them."""

import os
import pkgutil
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from datetime import UTC, datetime
from importlib import import_module
from itertools import groupby
from pathlib import Path
from random import Random

import pytest
from sqlalchemy import update

from acl.policy import Effect, Policy, Rule, Target
from acl.policy_store import save_policy
from acl.view import GRANTS
from catalog.database import consistent_read
from catalog.masks import DETECTED
from catalog.schema import access
from catalog.settings import Settings
from catalog.vocabulary import Level
from ops.bench.server_process import ServerProcess
from service.library import Library
from service.store.videos import find_video
from tests.support.access_cases import (
    USERS,
    random_hierarchy,
    random_policy,
    random_shots,
    with_masks,
)
from tests.support.databases import external_url, scratch_database
from tests.support.leaks import CHECKS, FURNISHINGS, Probe
from tests.support.masks import PLANTED_REGIONS, plant_tracks
from tests.support.planted_videos import (
    PlantedShot,
    install_hierarchy,
    numbered_video,
    plant,
    relabel,
)
from tests.support.reference_acl import frame_levels, frame_masks
from tests.support.servers import Server
from tests.support.wire import Wire, bearer

_RUN = os.environ.get("SHOTBASE_LONG_RUN", "")
IS_LONG_RUN = bool(_RUN)
FIRST_SEED = 1000 * (int(_RUN) - 1) if _RUN.isdecimal() else 0  # each number has its own cases

# Short groups, closed and open, so that playback copies between the edges of withheld time.
_CODINGS = ("keyint=4:bframes=0", "keyint=6:bframes=2:b-adapt=0:open-gop=1", "keyint=8:bframes=3")
_CHECKS = "tests.service.leaks.checks"


def all_checks():
    for module in pkgutil.iter_modules([Path(__file__).with_name("checks")]):
        if not any(check.run.__module__ == f"{_CHECKS}.{module.name}" for check in CHECKS):
            pytest.register_assert_rewrite(f"{_CHECKS}.{module.name}")
            import_module(f"{_CHECKS}.{module.name}")
    return CHECKS


def chosen_checks():
    """All, or those of the files that SHOTBASE_ONLY_CHECKS names, as in `search,media`."""
    files = os.environ.get("SHOTBASE_ONLY_CHECKS")
    modules = files and [f"{_CHECKS}.{file}" for file in files.split(",")]
    return [check for check in all_checks() if not modules or check.run.__module__ in modules]


def random_library(random):
    """A hierarchy, some videos, and copies that have their names and nearly their vectors."""
    hierarchy = random_hierarchy(random)
    plain = max((random_shots(random, hierarchy) for _ in range(20)), key=len)
    videos = []
    for index, (_, shots) in enumerate(groupby(plain, lambda shot: shot.video)):
        examined = frozenset(DETECTED) - {(None, None, *DETECTED)[index]}
        own = [_planted(random, replace(shot, examined=examined)) for shot in shots]
        videos.append(numbered_video(index, f"vidéo {index}.mp4", own, _CODINGS[index % 3]))
    copies = [
        numbered_video(len(videos) + index, video.name, video.shots, held=index == 0)
        for index, video in enumerate(videos[:3])
    ]
    return hierarchy, videos, copies


def lively_policy(random, hierarchy, shots):
    """Most random policies open nothing, so most of these start from an allow for everyone."""
    now = datetime.now(UTC).replace(microsecond=0)
    policy = random_policy(random, hierarchy, shots, now=now)
    level = random.choice([*GRANTS, *GRANTS[-1:] * 3])
    opening = [Rule(Effect.ALLOW, Target(), level, users=USERS)] * (random.random() < 0.7)
    masks = _random_masks(random, hierarchy, shots, now) if random.random() < 0.5 else ()
    return Policy(policy.roles, (*opening, *policy.rules, *masks))


def _random_masks(random, hierarchy, shots, now):
    """One is on everything, since most others miss the few frames that a probe is served."""
    rules = random_policy(random, hierarchy, shots, now=now).rules
    own = (
        replace(rule, roles=(), unless_roles=(), users=tuple(sorted(random.sample(USERS, 2))))
        for rule in (Rule(Effect.DENY, Target(), Level.FIND, users=USERS), *rules)
    )
    masking = with_masks(random, Policy(rules=tuple(own)), PLANTED_REGIONS)
    return [rule for rule in masking.rules if rule.effect is Effect.MASK]


class World(ExitStack):
    """`videos` are what its probes ask about. It stores `stored`, by default the same."""

    def __init__(self, postgres, encoder, folder, hierarchy, videos, stored=None):
        super().__init__()
        all_checks()
        self.folder, self.hierarchy, self.videos = folder, hierarchy, videos
        self.shots = [shot for video in videos for shot in video.shots]
        self.answered, self.boxes_seen = set(), set()
        self.policy, self._postgres = Policy(), postgres
        settings = replace(Settings.from_environment(), data=folder / "data")
        engine = self.enter_context(scratch_database(postgres))
        self.library = self.enter_context(closing(Library(engine, settings, encoder)))
        install_hierarchy(self.library, hierarchy)
        for video in stored or videos:
            plant(self.library, video, folder)
            plant_tracks(self.library, video)
            for furnish in FURNISHINGS:
                furnish(self.library, video)
        self.server = self.enter_context(Server(self.library))
        self.wire = self.enter_context(Wire(self.server.address, self.server.url))
        self._wires, self._merging = [self.wire], self.enter_context(ExitStack())
        self.root = bearer(self.server.token("root", "admin"))
        self.headers = {name: bearer(self.server.token(name)) for name in USERS}

    def save_segments(self):
        """Two on disk, of which one has outdated labels, and the last video in none."""
        library, first = self.library, self.videos[0]
        index = library.live.index
        for merger in index.mergers:  # so that no process merges them
            self._merging.enter_context(merger.turn)
        relabel(library, first, first.shots[::-1])
        with consistent_read(library.engine) as connection, index.replacement() as replacement:
            stored = [find_video(connection, int(video.id, 16)) for video in self.videos]
            for videos in (stored[:2], stored[2:-1]):
                replacement.add(connection, self.hierarchy, videos)
        index.folder.open()  # as a merger would
        relabel(library, first, first.shots)

    def serve_elsewhere(self):
        """Probes then ask `shotbase serve`, on connections that its processes share out."""
        url = external_url(self._postgres, self.library.engine)
        settings = replace(self.library.settings, database_url=url, processes=2)
        other = self.enter_context(ServerProcess(settings, "--no-worker"))
        self.callback(self._merging.close)  # it stops only once its mergers have had their turn
        self._wires = [self.enter_context(Wire(other.address, other.url)) for _ in range(6)]
        return other

    def govern(self, policy, users):
        with self.library.engine.begin() as connection:
            for user in users:
                row = update(access.users).filter_by(name=user.name)
                connection.execute(row.values(roles=sorted(user.roles)))
            save_policy(connection, policy)
        self.policy = policy

    def by_reference(self, policy, user):
        """The levels and the masks, by shot id and then by frame."""
        now, held = datetime.now(UTC), {int(video.id, 16) for video in self.videos if video.held}
        return [
            {shot.id: evaluate(policy, user, shot, now, held) for shot in self.shots}
            for evaluate in (frame_levels, frame_masks)
        ]

    def probe(self, user, seed):
        """Mostly the user over gRPC; at times over HTTP, or an admin who views as the user."""
        random, (levels, masks) = Random(seed), self.by_reference(self.policy, user)
        self.wire, headers = Random(seed).choice(self._wires), self.headers[user.name]
        if random.random() < 0.1:
            headers = {**self.root, "shotbase-as": user.name}
        return Probe(self, user, levels, masks, headers, random, over_http=random.random() < 0.15)


def _planted(random, shot):
    blended = random.randint(0, min(2, round((shot.end - shot.start) * 10) - 1))
    return PlantedShot(**asdict(shot), blended=blended, look=random.randrange(12))
