import json
import logging
from dataclasses import replace

from ops.bench.server_process import ServerProcess
from ops.cli.logs import TextLines
from shotbase import Client
from tests.support.databases import external_url
from tests.support.jobs import OPEN_POLICY, deny, listed
from tests.support.servers import add_filed


def test_processes_on_one_database_and_one_index_agree_at_once(server, postgres, monkeypatch):
    library = server.library
    url = external_url(postgres, library.engine)
    monkeypatch.setenv("SHOTBASE_LOG_FORMAT", "json")
    add_filed(library, "first.mp4", ["unsorted"] * 250)
    server.apply(OPEN_POLICY)
    here = server.user("ann", "student")
    example = here.search(video="first.mp4")[0].shot_id
    library.live.index.wait()
    [segment] = (library.settings.data / "index").glob("*/")

    with (
        ServerProcess(replace(library.settings, database_url=url), "--no-worker") as other,
        Client(other.address, token=server.tokens["ann"]) as there,
    ):
        assert there.search(shot=example) == here.search(shot=example)
        assert list((library.settings.data / "index").glob("*/")) == [segment]

        add_filed(library, "second.mp4", ["unsorted"] * 250)  # both now want a new segment
        assert there.search(shot=example, exact=True) == here.search(shot=example, exact=True)
        deny(server, "second.mp4")
        assert list(dict(listed(there))) == ["first.mp4"]
        assert {hit.video for hit in there.search(shot=example, k=400)} == {"first.mp4"}

    assert other.process.returncode == 0
    events = [json.loads(line) for line in other.log if not line.startswith("Made the user")]
    assert {event["level"] for event in events} == {"info"}
    assert server.tokens["ann"] not in "".join(other.log)


def test_a_name_cannot_forge_a_line_of_the_log():
    record = logging.makeLogRecord({"msg": "cannot read %s", "args": ("a\nerror: forged",)})

    assert len(TextLines().format(record).splitlines()) == 1
