"""conda-forge's PostgreSQL and pgvector, which run on any processor of their architecture.

An installation has its own path written into it, and cannot be moved. So the models folder keeps
the packages, which can, and each machine installs them with no need of a network.
"""

import asyncio
import hashlib
import platform
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from catalog.errors import Unavailable
from indexer.models import made_once

_MAJOR_VERSION = 18  # that of every data folder that Shotbase has made
_CHANNEL = "conda-forge"
_WANTED = (f"postgresql {_MAJOR_VERSION}.*", "pgvector >=0.8.1")
_PATIENCE_SECONDS = 600  # for one file
_UNUSED = ("include/", "man/", "share/man/", "share/doc/", "share/terminfo/")


def package_folder(models: Path) -> Path:
    return models / "postgres" / f"packages-{_MAJOR_VERSION}-{platform.machine()}"


def fetch_packages(models: Path) -> Path:
    return download_packages(package_folder(models), _WANTED, _cannot_download)


def download_packages(
    folder: Path, wanted: Sequence[str], failure: Callable[[str], Exception]
) -> Path:
    """With all that they depend on, unless the folder is there. `failure` is given the cause."""
    return made_once(folder, lambda draft: asyncio.run(_download(draft, wanted, failure)))


def install_packages(packages: Path, parent: Path) -> Path:
    """Returns the installation. One that was copied here from another path has another name."""
    files = sorted(packages.iterdir())
    identity = repr((str(parent.resolve()), [file.name for file in files]))
    prefix = parent.resolve() / f"installed-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
    return made_once(prefix, lambda draft: asyncio.run(_install(files, draft, prefix)))


async def _download(
    folder: Path, wanted: Sequence[str], failure: Callable[[str], Exception]
) -> None:
    from rattler import Client, Gateway, VirtualPackage, solve
    from rattler.networking import RetryMiddleware
    from rattler.package_streaming import download_bytes

    folder.mkdir()
    client = Client([RetryMiddleware()], timeout=_PATIENCE_SECONDS)
    with TemporaryDirectory(dir=folder.parent) as cache:
        try:
            gateway, machine = Gateway(Path(cache), client=client), VirtualPackage.detect()
            records = await solve([_CHANNEL], wanted, gateway, virtual_packages=machine)
            contents = await asyncio.gather(*(download_bytes(client, r.url) for r in records))
        except Exception as error:  # rattler's errors have no base of their own
            raise failure(_first_line(error)) from error
    for record, content in zip(records, contents, strict=True):
        if hashlib.sha256(content).digest() != record.sha256:
            raise failure(f"{record.file_name} arrived damaged")
        (folder / record.file_name).write_bytes(content)


async def _install(files: list[Path], draft: Path, prefix: Path) -> None:
    from rattler import RepoDataRecord, install

    with TemporaryDirectory(dir=draft.parent) as cache:
        try:
            records = [await RepoDataRecord.from_package_archive(file) for file in files]
            await install(
                records,
                draft,
                cache_dir=Path(cache),
                alternative_target_prefix=prefix,
                execute_link_scripts=False,
                show_progress=False,
            )
        except Exception as error:
            raise Unavailable(
                f"cannot install PostgreSQL in {prefix.parent}: {_first_line(error)}. If its disk "
                f"has room, delete {files[0].parent} and run `shotbase models fetch`."
            ) from error
    for unused in _UNUSED:  # thousands of files, each of which would be flushed to disk
        shutil.rmtree(draft / unused, ignore_errors=True)
    for path in (draft, *draft.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755)  # whatever the umask: under root, another account runs them


def _cannot_download(cause: str) -> Unavailable:
    return Unavailable(
        f"cannot download PostgreSQL from {_CHANNEL}: {cause}. Check the network, or run `shotbase "
        "models fetch` on another machine, copy its folder here, and set SHOTBASE_MODELS to the "
        "copy. SHOTBASE_POSTGRES or SHOTBASE_DATABASE_URL may name a PostgreSQL of your own."
    )


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")
