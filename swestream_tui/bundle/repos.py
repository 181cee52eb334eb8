"""Moving a repository's history between a mirror and a bundle. Nothing is checked out, and everything here blocks."""

import re
import subprocess
from collections.abc import Collection
from pathlib import Path

from swestream_tui.bundle.format import BundledRepo
from swestream_tui.sources import clones
from swestream_tui.sources.address import split_url
from swestream_tui.sources.git import Git, failure, lines
from swestream_tui.sources.mirror import GIVEN_TESTS, Mirror

COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
URL = re.compile(r"https://\w[-\w.]*(/[-\w.~]+)+", re.ASCII)
REF = re.compile(rf"(refs/tags/|refs/tips/|{GIVEN_TESTS})[^\0- ]+")


def pack(mirror: Mirror, name: str, location: str, merges: Collection[str], path: Path) -> BundledRepo:
    """Writes the history of these commits, with its tags, as one pack.

    It is the whole history, because a mirror that was cut short would stay so when the repository is read into it.
    """
    git = mirror.git
    commits = set(git.text("rev-list", "--stdin", stdin=lines(merges)).split())
    refs = {f"refs/tips/{merge}": merge for merge in sorted(merges)}
    for row in git.text("for-each-ref", "--format=%(refname) %(objectname) %(*objectname)").split("\n"):
        ref, target, peeled = row.split(" ") if row else ("", "", "")
        if ref.removeprefix(GIVEN_TESTS) in merges or (ref.startswith("refs/tags/") and (peeled or target) in commits):
            refs[ref] = target
    command = git.command("pack-objects", "-q", "--revs", "--stdout", "--threads=1", "--missing=allow-any")
    with path.open("wb") as file:
        done = subprocess.run(command, input=lines(refs.values()), stdout=file, stderr=subprocess.PIPE, env=git.env)
    if done.returncode:
        raise failure(done.stderr)
    cut = (mirror.path / "shallow").read_text().split() if (mirror.path / "shallow").exists() else []
    shallow = tuple(sorted(commits.intersection(cut)))
    return BundledRepo(name, _public_url(location), refs, shallow, git.text("rev-parse", "--show-object-format"))


def unpack(mirror: Mirror, repo: BundledRepo, path: Path) -> None:
    """Adds the pack to a mirror, and those of its refs that the mirror lacks. No ref is moved."""
    git = mirror.git
    clones.create(mirror, repo.object_format)
    known = set(git.text("for-each-ref", "--format=%(refname)").split("\n"))
    if not (new := {ref: target for ref, target in repo.refs.items() if ref not in known}):
        return
    with path.open("rb") as file:
        done = subprocess.run(git.command("index-pack", "--stdin"), stdin=file, capture_output=True, env=git.env)
    if done.returncode:
        raise failure(done.stderr)
    clones.mark_shallow(mirror, repo.shallow)
    git.run("update-ref", "-z", "--stdin", stdin="".join(f"create {ref}\0{new[ref]}\0" for ref in new).encode())


def _public_url(location: str) -> str:
    """The repository's address on its host. A path of this machine, a user name and a password stay here."""
    if location.startswith("/"):
        location = Git(Path(location)).maybe("remote", "get-url", "origin")
    host, parts = split_url(location) or ("", [])
    url = "/".join([f"https://{host}", *parts])
    return url if URL.fullmatch(url) else ""
