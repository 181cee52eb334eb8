"""A commit's files, read straight from the mirror."""

from functools import cached_property

from swestream_tui.sources.git import Git


class GitSnapshot:
    def __init__(self, git: Git, commit: str) -> None:
        self._git = git
        self._commit = commit
        self._texts: dict[str, str] = {}

    @cached_property
    def paths(self) -> list[str]:
        return sorted(self._files)

    def read(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = self._load(path) if path in self._files else ""
        return self._texts[path]

    def search(self, pattern: str) -> list[str]:
        found = self._git.grep("-I", "-l", "-z", "-E", "-e", pattern, self._commit, "--")
        return [name.partition(":")[2] for name in found.split("\0")[:-1]]

    @cached_property
    def _files(self) -> set[str]:
        rows = (row.partition("\t") for row in self._git.text("ls-tree", "-r", "-z", self._commit).split("\0")[:-1])
        return {path for about, _, path in rows if " blob " in about}

    def _load(self, path: str) -> str:
        asked = f"{self._commit}:{path}\n".encode()
        answer = self._git.run("cat-file", "--batch=%(objecttype)", "--follow-symlinks", stdin=asked)
        kind, _, content = answer.partition(b"\n")
        return content[:-1].decode("utf-8-sig", errors="replace") if kind == b"blob" else ""
