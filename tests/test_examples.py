"""Runs the examples of the manual as they are written, each page on a library of its own.

The library holds the videos of `FOOTAGE`, and the user `admin`. The videos also lie in the current
folder, with every picture that the page names. A `yaml` block is a policy or a hierarchy, and gets
a dry run. `python` blocks share their names, and start with a logged-in `client`.

A fence marked `no-run` is left out, and one marked `title=FILE` is saved as that file.
"""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from passlib.hash import argon2
from PIL import Image
from typer.testing import CliRunner

from acl.tokens import issue_token
from acl.users import ensure_admin
from catalog.settings import Settings
from indexer.media.frames import read_frames
from ops.bench.server_process import command, environment
from ops.cli.main import app
from ops.owner_socket import serving_owner
from service.library import Library
from service.worker.worker import Worker
from shotbase import Client
from tests.support.databases import external_url, scratch_database
from tests.support.manual import PAGES, blocks, name_of
from tests.support.samples import SAMPLES
from tests.support.videos import as_picture, scenery, write_video

FOOTAGE = {
    "lecture.mp4": "bikes.mp4",
    "ward-round.mp4": "carphone_pristine.mp4",
    "match.mp4": "bigbuckbunny.mp4",
}
SECONDS = 12

# A line that needs no shell runs in this process, which is several times as quick.
PLAIN_COMMAND = re.compile(r"""(shotbase( +([\w./:=+-]+|"[^"$`\\]*"))*( +#.*)?)?""")


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """Real clips, made small and slowed to one length."""
    folder = tmp_path_factory.mktemp("videos")
    for name, sample in FOOTAGE.items():
        frames = [as_picture(frame.picture(320)) for frame in read_frames(SAMPLES / sample)]
        write_video(folder / name, frames, rate=len(frames) // SECONDS)
    write_video(folder / "excerpt.mp4", frames[20:60], rate=len(frames) // SECONDS)
    return folder


@pytest.fixture(scope="module")
def mined(postgres, videos, tmp_path_factory):
    """The name of a database to copy."""
    with scratch_database(postgres, name="manual", keep=True) as engine:
        settings = settings_for(postgres, engine, tmp_path_factory.mktemp("data"))
        ingest = command("ingest", "--no-words", *FOOTAGE)
        subprocess.run(ingest, env=environment(settings), cwd=videos, check=True)
    return "manual"


@pytest.fixture
def library(postgres, mined, encoder, tmp_path):
    with scratch_database(postgres, template=mined) as engine:
        settings = settings_for(postgres, engine, tmp_path / "data")
        with closing(Library(engine, settings, encoder)) as opened:
            yield opened


@pytest.fixture
def reader(server, videos, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(videos, tmp_path / "work"))
    cheap = argon2.using(memory_cost=64, rounds=1)  # the quickstart enrols 300 students
    monkeypatch.setattr("acl.passwords.argon2", cheap)
    with serving_owner(server.library, announce=True), Worker(server.library):
        yield Reader(server)


def settings_for(postgres, engine, data):
    url = external_url(postgres, engine)
    return replace(Settings.from_environment(), data=data, database_url=url)


def save(block):
    Path(block.file).write_text(block.code, "utf-8")


class Reader:
    """Types in each block, with real values for the placeholders."""

    def __init__(self, server):
        with server.library.engine.begin() as connection:
            password = ensure_admin(connection)
            own, spare = (issue_token(connection, "admin", None, label) for label in "ab")
        client = server.enter_context(Client(server.address, token=own.secret))
        shot, other = client.search(video="lecture.mp4", k=2)
        self.names = {"client": client}
        self.placeholders = {
            "SHOT_ID": shot.shot_id,
            "OTHER_ID": other.shot_id,
            "TOKEN_ID": spare.token.id,
            "PASSWORD": password,
            "localhost:50051": server.address,
            "http://localhost:8080": server.url,
            "http://127.0.0.1:8080": server.url,
        }
        self.environment = environment(server.library.settings) | {
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
            "TOKEN": own.secret,
            "CURL_HOME": str(Path.cwd()),
        }
        Path(".curlrc").write_text("fail")  # else an HTTP error is a success

    def follow(self, block, page):
        code = block.code
        for placeholder, value in self.placeholders.items():
            code = re.sub(rf"\b{placeholder}\b", value, code)
        for picture in map(Path, re.findall(r"(?<![\w/:-])\w[\w/-]*\.(?:jpg|png)\b", code)):
            picture.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(scenery(len(picture.name))).save(picture)
        if block.file:
            save(block)
        if block.runs:
            getattr(self, f"run_{block.language}")(code, f"{name_of(page)}:{block.line}")

    def run_sh(self, code, place):
        if not all(map(PLAIN_COMMAND.fullmatch, code.splitlines())):
            bash = ["bash", "-eux", "-o", "pipefail", "-c", code]
            done = subprocess.run(
                bash, env=self.environment, input="", capture_output=True, text=True, timeout=300
            )
            assert done.returncode == 0, f"{place}\n{done.stderr}"
            return
        for line in filter(None, code.splitlines()):
            arguments = shlex.split(line, comments=True)[1:]
            done = CliRunner().invoke(app, arguments, env=self.environment)
            assert done.exit_code == 0, f"{place}\n{line}\n{done.output}{done.exception}"

    def run_python(self, code, place):
        exec(compile(code, place, "exec"), self.names)

    def run_yaml(self, code, place):
        Path("block.yaml").write_text(code, "utf-8")
        kind = "concepts" if "concepts" in yaml.safe_load(code) else "acl"
        self.run_sh(f"shotbase {kind} apply block.yaml --dry-run", place)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(block.runs for block in blocks(page))], ids=name_of
)
def test_the_examples_run(page, reader):
    for block in reversed([block for block in blocks(page) if block.file]):
        save(block)  # a page may use a file before it shows it
    for block in blocks(page):
        reader.follow(block, page)
