import pytest

from catalog.errors import InvalidInput
from catalog.settings import Settings


@pytest.fixture(autouse=True)
def _no_folder_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("SHOTBASE_DATA", str(tmp_path / "data"))
    for variable in ("SHOTBASE_MODELS", "XDG_CACHE_HOME"):
        monkeypatch.delenv(variable, raising=False)


def test_models_are_kept_in_the_users_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))

    assert Settings.from_environment().models == tmp_path / ".cache/shotbase/models"


def test_disk_budgets_are_in_gigabytes(monkeypatch):
    monkeypatch.setenv("SHOTBASE_CACHE_GB", "0.5")
    monkeypatch.setenv("SHOTBASE_PROXY_GB", "0")
    settings = Settings.from_environment()
    assert (settings.cache_bytes, settings.proxy_bytes) == (500_000_000, 0)

    monkeypatch.setenv("SHOTBASE_PROXY_GB", "20G")
    with pytest.raises(InvalidInput, match="SHOTBASE_PROXY_GB must be a number of gigabytes"):
        Settings.from_environment()


def test_without_a_writable_home_they_are_kept_in_the_data_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", "/dev/null")

    assert Settings.from_environment().models == tmp_path / "data/models"


def test_only_whole_origins_may_frame_the_player(monkeypatch):
    monkeypatch.setenv("SHOTBASE_EMBED_ORIGINS", "https://Moodle.example/, http://localhost:81")
    origins = Settings.from_environment().embed_origins
    assert origins == ("https://moodle.example", "http://localhost:81")

    for wrong in ("*", "https:", "moodle.example", "https://a.example/page", "https://a.example;b"):
        monkeypatch.setenv("SHOTBASE_EMBED_ORIGINS", wrong)
        with pytest.raises(InvalidInput, match="SHOTBASE_EMBED_ORIGINS lists sites"):
            Settings.from_environment()
