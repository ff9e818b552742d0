from ops.backup.restoring import restore
from ops.backup.writing import back_up
from ops.owner_socket import serving_owner
from shotbase import Client
from shotbase.v1.auth_pb2 import WhoAmIRequest
from shotbase.v1.links_pb2 import OpenLinkRequest
from tests.ops.backup.test_backup import by_url, serving
from tests.ops.cli.test_thread_commands import run
from tests.support.databases import scratch_database
from tests.support.servers import add_filed, fails_with


def test_playlists_and_links_are_made_by_command_and_wait_to_be_resumed_after_a_restore(
    library, postgres, encoder, tmp_path, monkeypatch
):
    add_filed(library, "match.mp4", ["sport"] * 3)
    monkeypatch.setenv("SHOTBASE_DATA", str(library.settings.data))
    with serving_owner(library, announce=True):
        run("role add lecturer --shares")
        run("playlist create Draft")
        for times in ("--end 2", "--start 3 --end 4", "--start 0:05.5 --note Goal"):
            run(f"playlist add Draft match.mp4 {times}")
        run("playlist set-clip Draft 3 --to 1 --end 9")
        run("playlist remove-clip Draft 2")
        shown = run("playlist set Draft --title Final --role lecturer")
        listed = run("playlist list")
        kept = run(
            "link create --playlist Final --password 'open sesame' --site https://a.example/"
        )
        revoked = run("link create match.mp4 --start 1 --days 2 --json")
        links = run("link list match.mp4")
        run(f"link revoke {revoked['link_id']}")
        run("user add ann")
        token, other = (run("token create ann --json") for _ in range(2))

    assert shown.splitlines()[1:] == [
        "1\tmatch.mp4\t0:05.5\t0:09.0\tGoal",
        "2\tmatch.mp4\t0:03.0\t0:04.0\t",
    ]
    assert "\tFinal\t(owner)\tlecturer\t2\t0:04.5" in listed
    assert kept.startswith("https://a.example/watch#sl_")
    assert [line.split("\t")[-1] for line in links.splitlines()[1:]] == [
        "open",
        "needs its password",
    ]

    back_up(by_url(library.settings, postgres, library.engine), tmp_path / "backup.zip")
    with scratch_database(postgres, template="template0") as blank:
        target = by_url(library.settings, postgres, blank, data=tmp_path / "restored")
        restore(target, tmp_path / "backup.zip")
        with serving(target, encoder) as again, Client(again.address) as stranger:

            def opened(address):
                secret = address.strip().partition("#")[2]
                return stranger.links.OpenLink(
                    OpenLinkRequest(secret=secret, password="open sesame")
                )

            def signed_in(made):
                with Client(again.address, token=made["token"]) as client:
                    return client.auth.WhoAmI(WhoAmIRequest()).user

            with fails_with("NOT_FOUND"):
                opened(kept)
            monkeypatch.setenv("SHOTBASE_DATA", str(target.data))
            monkeypatch.setenv("SHOTBASE_DATABASE_URL", target.database_url)
            with serving_owner(again.library, announce=True):
                assert run("token list").count("suspended") == 2
                run(f"token resume {token['token_id']}")
                run("link resume --all")

            assert signed_in(token) == "ann"
            with fails_with("UNAUTHENTICATED", "token resume"):
                signed_in(other)
            assert [(clip.start, clip.note) for clip in opened(kept).clips] == [
                (5.5, "Goal"),
                (3, ""),
            ]
            with fails_with("NOT_FOUND"):
                opened(revoked["address"])
