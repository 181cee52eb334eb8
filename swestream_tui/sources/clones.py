"""A clone on this machine. It is only ever read."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from swestream_tui.domain.candidate import Repository
from swestream_tui.domain.errors import InputError
from swestream_tui.sources import address
from swestream_tui.sources.git import Git, GitFailed, lines, user_environment
from swestream_tui.sources.mirror import Mirror

_OBJECT = re.compile(r"[0-9a-f]{2}/[0-9a-f]+|pack/[^.].*\.(pack|idx)")


@dataclass(frozen=True)
class Clone:
    git: Git
    head: str

    @classmethod
    def at(cls, path: Path) -> "Clone":
        git = Git(path, user_environment())
        try:
            inside = git.text("rev-parse", "--show-prefix")
        except GitFailed as error:
            if "dubious ownership" in str(error):
                allow = shlex.join(["git", "config", "--global", "--add", "safe.directory", str(path)])
                raise InputError(f"{path} belongs to another user. If you trust it, run: {allow}") from None
            cause = "is not a git repository" if "not a git repository" in str(error) else f"cannot be read: {error}"
            raise InputError(f"{path} {cause}. Give the folder of a clone, a git URL or owner/name.") from None
        if inside:
            top = git.text("rev-parse", "--show-toplevel")
            raise InputError(f"{path} is not a git repository, but a folder inside {top}. Give that path to use it.")
        if not (head := git.maybe("rev-parse", "--verify", "-q", "HEAD^{commit}")):
            raise InputError(f"{path} is an empty repository: its current branch has no commits.")
        if git.maybe("config", "--get-regexp", r"^remote\..*\.partialclonefilter$", "tree:"):
            raise InputError(f"{path} was cloned with --filter=tree, and lacks its history. Clone it without that.")
        return cls(git, head)

    @property
    def origin(self) -> str:
        return self.git.maybe("config", "--get", "remote.origin.url")

    @property
    def repository(self) -> Repository:
        folder = self.git.path.parent if self.git.path.name == ".git" else self.git.path
        return Repository(address.hosted_name(self.origin) or address.local_name(folder.name), str(self.git.path))

    def continues(self, mirror: Mirror) -> bool:
        """Whether its history holds a commit that the mirror was once read from."""
        tips = mirror.git.maybe("for-each-ref", "--format=%(objectname)", "refs/tips").split()
        return any(self.git.maybe("merge-base", tip, self.head) == tip for tip in tips)

    def copy_to(self, mirror: Mirror) -> None:
        """Brings the history and the tags. A fetch would be slower, and would stop at a missing blob."""
        create(mirror, self.git.text("rev-parse", "--show-object-format"))
        counts = self.git.text("-c", "core.quotePath=off", "count-objects", "-v")
        folders = [self._inner("objects"), *map(Path, re.findall(r"^alternate: (.+)", counts, re.MULTILINE))]
        if mirror.git.text("for-each-ref", "--count=1"):
            self._pack_new_objects(folders, mirror)
        else:
            for folder in folders:
                _link_objects(folder, mirror.path / "objects")
        mark_shallow(mirror, _listed(self._inner("shallow")))
        tags = self.git.run("for-each-ref", "--format=update %(refname) %(objectname)", "refs/tags")
        mirror.git.run("update-ref", "--stdin", stdin=tags + lines([f"update refs/tips/{self.head} {self.head}"]))

    def _pack_new_objects(self, folders: list[Path], mirror: Mirror) -> None:
        """Copies only what the mirror lacks. Linking would keep the whole history again after each repack."""
        check = ("cat-file", "--buffer", "--batch-check=%(objectname)")
        theirs = self.git.run(*check, "--batch-all-objects", "--unordered")
        answers = mirror.git.records(*check, separator=b"\n", stdin=theirs)
        if new := [answer.split()[0].decode() for answer in answers if answer.endswith(b" missing")]:
            borrowed = ":".join(json.dumps(str(folder.absolute()), ensure_ascii=False) for folder in folders)
            git = Git(mirror.path, {**mirror.git.env, "GIT_ALTERNATE_OBJECT_DIRECTORIES": borrowed})
            git.run("pack-objects", "-q", "--delta-base-offset", "objects/pack/pack", stdin=lines(new))

    def _inner(self, name: str) -> Path:
        return self.git.path / self.git.text("rev-parse", "--git-path", name)


def create(mirror: Mirror, object_format: str = "sha1") -> None:
    """Makes the bare repository, unless an earlier call got to the end of that."""
    mirror.path.mkdir(parents=True, exist_ok=True)
    if not mirror.git.maybe("config", "--file=config", "gc.auto"):
        mirror.git.run("init", "-q", "--bare", "--template=", f"--object-format={object_format}")
        mirror.git.run("config", "gc.auto", "0")


def _link_objects(source: Path, target: Path) -> None:
    """Links the object files, as `git clone` does."""
    # Git takes a pack to be there once its index is, so indexes go last.
    for file in sorted(source.glob("*/*"), key=lambda file: file.suffix == ".idx"):
        name = file.relative_to(source).as_posix()
        if not _OBJECT.fullmatch(name) or (copy := target / name).exists():
            continue
        copy.parent.mkdir(exist_ok=True)
        try:
            os.link(file, copy)
        except OSError:
            Path(shutil.copyfile(file, target / "incoming")).replace(copy)


def _listed(file: Path) -> list[str]:
    return file.read_text().split() if file.exists() else []


def mark_shallow(mirror: Mirror, theirs: Iterable[str]) -> None:
    """Lists the commits whose parents the mirror lacks. Another clone may have brought some of them."""
    ours = mirror.path / "shallow"
    ends = {*_listed(ours), *theirs}

    def is_cut(commit: str) -> bool:
        parents = re.findall(r"^parent (\w+)$", mirror.git.maybe("cat-file", "commit", commit), re.MULTILINE)
        return not all(mirror.git.maybe("cat-file", "-t", parent) for parent in parents)

    if cut := sorted(filter(is_cut, ends)):
        ours.write_bytes(lines(cut))
    else:
        ours.unlink(missing_ok=True)
