import os
import shutil
import subprocess

import pytest
import rattler

from catalog.errors import Unavailable
from catalog.settings import Settings
from ops.postgres.packages import fetch_packages, install_packages, package_folder


@pytest.fixture
def packages(tmp_path):
    """A copy of those that `models fetch` prepares."""
    fetched = fetch_packages(Settings.from_environment().models)
    return shutil.copytree(fetched, package_folder(tmp_path / "copy"))


@pytest.fixture
def no_network(monkeypatch):
    async def refuse(*_arguments, **_options):
        raise OSError("no route\nand much detail")

    monkeypatch.setattr(rattler, "solve", refuse)


def test_a_moved_folder_is_installed_anew_with_no_network(packages, no_network, tmp_path):
    first = install_packages(packages, packages.parent)
    models = (tmp_path / "copy").rename(tmp_path / "moved")
    packages, umask = fetch_packages(models), os.umask(0o077)
    try:
        prefix = install_packages(packages, packages.parent)
    finally:
        os.umask(umask)

    built = subprocess.check_output([prefix / "bin/pg_config", "--configure"], text=True)
    assert (f"--prefix={prefix}'" in built, str(first) in built) == (True, False)
    assert all(path.lstat().st_mode & 0o005 == 0o005 for path in (prefix, *prefix.glob("*/*")))


def test_a_failed_download_names_the_remedy_and_leaves_nothing(no_network, tmp_path):
    with pytest.raises(Unavailable, match=r"conda-forge: no route\. .*shotbase models fetch"):
        fetch_packages(tmp_path)
    assert not package_folder(tmp_path).exists()


def test_a_package_that_was_cut_short_is_refused(packages):
    os.truncate(next(packages.glob("pgvector-*")), 1000)

    with pytest.raises(Unavailable, match=f"delete {packages}"):
        install_packages(packages, packages.parent)
    assert not list(packages.parent.glob("installed-*"))
