from datetime import UTC, datetime

from acl.audit import entry
from acl.identities import Identity, admit
from acl.users import list_accounts, set_disabled
from acl.viewings import ViewingFilter, note_viewings, read_viewings
from catalog.settings import Settings
from ops.backup.restoring import restore
from ops.backup.writing import back_up
from tests.support.databases import external_url, scratch_database


def test_a_providers_accounts_and_their_viewings_are_restored(postgres, database, tmp_path):
    def settings(engine):
        return Settings(tmp_path, tmp_path, external_url(postgres, engine))

    def held(engine):
        with engine.connect() as connection:
            return *list_accounts(connection), *read_viewings(connection, ViewingFilter(), 9)

    sam = Identity(
        "https://id.example", "s-1", "sam", "Sam Reyes", frozenset({"chess"}), datetime.now(UTC)
    )
    played = entry("sam", "media.segment", video="0123456789abcdef", spans=[(0, 1.5), (4, 6)])
    with database.begin() as connection:
        set_disabled(connection, admit(connection, sam, ""), True)
        note_viewings(connection, [played])

    back_up(settings(database), tmp_path / "backup.zip")
    with scratch_database(postgres, template="template0") as restored:
        restore(settings(restored), tmp_path / "backup.zip")

        account, viewing = held(restored)
        assert (account, viewing) == held(database)
    assert (account.state, account.groups) == ("disabled", ["chess"])
    assert (viewing.full_name, viewing.spans) == ("Sam Reyes", [(0, 1.5), (4, 6)])
