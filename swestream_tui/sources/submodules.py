"""The files of a commit's submodules, as far as the user's own source leads to them.

A submodule's address is the repository's text. So it is followed only to a place that the user has chosen.
"""

import asyncio
import posixpath
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from swestream_tui.domain.errors import InputError
from swestream_tui.sources import address, clones
from swestream_tui.sources.git import Git, user_environment
from swestream_tui.sources.mirror import Mirror
from swestream_tui.sources.remotes import Remote
from swestream_tui.sources.testbed import STORE, gitlinks, is_stored

_SOURCE = "source"
"""The file in a mirror that names where it was read from."""


def note_source(mirror: Mirror, location: str) -> None:
    (mirror.path / _SOURCE).write_text(location, encoding="utf-8")


async def bring(mirror: Mirror, commit: str) -> dict[str, str]:
    """Copies the submodules into the mirror. Returns, by path, why each of the others is left empty."""
    file = mirror.path / _SOURCE
    location = file.read_text(encoding="utf-8") if file.exists() else ""
    return await _bring(Mirror(mirror.path / STORE), mirror.git, commit, location, "")


async def _bring(store: Mirror, git: Git, commit: str, location: str, prefix: str) -> dict[str, str]:
    absent: dict[str, str] = {}
    for path, pinned in (await asyncio.to_thread(gitlinks, git, commit)).items():
        places, cause = await asyncio.to_thread(_places, git, commit, path, location)
        found = ""
        for place in places:
            await asyncio.to_thread(_create, store, pinned)
            try:
                await Remote(place, lambda said: None).require(store, pinned)
            except InputError:
                cause = f"{place} lacks its commit {pinned[:10]}"
            else:
                found = place
                break
        if await asyncio.to_thread(is_stored, store.git, pinned):
            absent |= await _bring(store, store.git, pinned, found, f"{prefix}{path}/")
        else:
            absent[prefix + path] = cause
    return absent


def _create(store: Mirror, commit: str) -> None:
    clones.create(store, "sha1" if len(commit) == 40 else "sha256")
    (store.path / "info").mkdir(exist_ok=True)
    (store.path / "info/attributes").write_text("* -export-ignore -export-subst\n")


def _places(git: Git, commit: str, path: str, location: str) -> tuple[list[str], str]:
    """Where the submodule at a path may be read from, and what to say if that is nowhere."""
    name, url = _declared(git, commit, path)
    clone = _local(location)
    if url.startswith(("./", "../")):
        url = "" if clone else posixpath.normpath(f"{location}/{url}").replace(":/", "://", "://" in location)
    is_plain = bool(address.split_url(url)) and not url.lower().startswith("file:") and ".." not in url
    places = [str(mapped)] if is_plain and (mapped := _local(url)) else []
    if clone:
        checked_out = [*_checkouts(clone, name, path), *places]
        return checked_out, f"run `git submodule update --init --recursive` in {clone}, then retry"
    if is_plain and not places and _server(url) == _server(location):
        places = [url]
    return places, "it is not on the repository's own host; add a clone that has it checked out, then retry"


def _declared(git: Git, commit: str, path: str) -> tuple[str, str]:
    """The name and the address that `.gitmodules` gives a submodule."""
    rows = git.maybe("config", "-z", "--no-includes", "--blob", f"{commit}:.gitmodules", "--list").split("\0")
    values = dict(row.partition("\n")[::2] for row in rows)
    keys = (key.removesuffix(".path") for key, value in values.items() if key.endswith(".path") and value == path)
    section = next(keys, "")
    return section.removeprefix("submodule."), values.get(f"{section}.url", "")


def _local(url: str) -> Path | None:
    """The folder that an address stands for, by itself or by an `insteadOf` rule of the user's."""
    target = url and Git(Path("/"), user_environment()).maybe("ls-remote", "--get-url", "--", url)
    return Path(target) if target.startswith("/") and Path(target).is_dir() else None


def _checkouts(clone: Path, name: str, path: str) -> Iterator[str]:
    modules = Git(clone, user_environment()).maybe("rev-parse", "--git-path", "modules")
    for top, inside, mark in ((clone / modules, name, "HEAD"), (clone, path, ".git")):
        folder = (top / inside).resolve()
        if inside and folder.is_relative_to(top.resolve()) and (folder / mark).exists():
            yield str(folder)


def _server(url: str) -> tuple[str, str] | None:
    """The host, and the port if one is given."""
    split = address.split_url(url)
    return split and (split[0], urlsplit(url).netloc.rpartition("@")[2].partition(":")[2] if "://" in url else "")
