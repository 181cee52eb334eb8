"""Running git."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from swestream_tui.domain.errors import Fatal, Trouble
from swestream_tui.domain.text import one_line

_QUIET = {"GIT_TERMINAL_PROMPT": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_NO_REPLACE_OBJECTS": "1", "LC_ALL": "C.UTF-8"}
_TRANSPORT = ("GIT_CONFIG", "GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_PROXY", "GIT_HTTP", "GIT_EXEC_PATH", "GIT_ALLOW")


class GitFailed(Trouble):
    """The message is git's own."""


def user_environment() -> dict[str, str]:
    """The environment for reaching a repository, with the user's credentials, proxies and `insteadOf` rules."""
    kept = {key: value for key, value in os.environ.items() if not key.startswith("GIT_") or key.startswith(_TRANSPORT)}
    return kept | _QUIET


def clean_environment() -> dict[str, str]:
    """The environment for reading a mirror, in which nothing that the user has configured may alter a diff."""
    settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
    return {"PATH": os.environ.get("PATH", os.defpath), **settings, **_QUIET}


@dataclass(frozen=True)
class Git:
    path: Path
    env: Mapping[str, str] = field(default_factory=clean_environment, repr=False)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        with _installed():
            done = subprocess.run(self.command(*args), input=stdin, capture_output=True, env=self.env)
        if done.returncode:
            raise failure(done.stderr)
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return self.run(*args, stdin=stdin).decode(errors="replace").removesuffix("\n")

    def maybe(self, *args: str) -> str:
        """Like `text`, but empty if git fails. That is how it answers many questions with no."""
        try:
            return self.text(*args)
        except GitFailed:
            return ""

    def grep(self, *args: str, stdin: bytes = b"") -> str:
        """The output of `git grep`, which is empty if nothing matches."""
        try:
            return self.text("grep", *args, stdin=stdin)
        except GitFailed as error:
            if str(error).strip("; "):
                raise
            return ""  # Failing in silence is how git says that nothing matches.

    def records(self, *args: str, separator: bytes, stdin: bytes = b"") -> Iterator[bytes]:
        """The output piece by piece, so that a long history is never in memory whole."""
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(stdin)
            given.seek(0)
            command = self.command(*args)
            with subprocess.Popen(command, stdin=given, stdout=subprocess.PIPE, stderr=errors, env=self.env) as process:
                assert process.stdout
                rest = b""
                while chunk := process.stdout.read(max(2**16, len(rest))):
                    *whole, rest = (rest + chunk).split(separator)
                    yield from whole
            if process.returncode:
                errors.seek(0)
                raise failure(errors.read())
            if rest:
                yield rest

    def command(self, *args: str) -> list[str]:
        """A bare repository is named outright, since `safe.bareRepository` may forbid git to discover one."""
        if os.path.isfile(self.path / "HEAD") and os.path.isdir(self.path / "objects"):
            return ["git", "-C", str(self.path), "--git-dir=.", *args]
        return ["git", "-C", str(self.path), *args]


def lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()


def failure(stderr: bytes) -> GitFailed:
    said = stderr.decode(errors="replace").replace("\r", "\n").split("\n")
    causes = [line.partition(": ")[2] for line in said if line.startswith(("fatal: ", "error: ", "ERROR: ", "ssh: "))]
    return GitFailed(one_line("; ".join(causes or said[-3:]), 400))


@contextmanager
def _installed() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise Fatal("git is not installed. Install it, then run again.") from None
