"""A test file that a model wrote: the ways in which it can be unfit, and its place in the change."""

import posixpath
import re
import tempfile
from collections.abc import Collection
from dataclasses import replace

from swestream_tui.analysis.outline import outline_of
from swestream_tui.domain.change import ChangedFile, FileStatus, Role
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.roles import language_of, role_of
from swestream_tui.sandbox.protocol import Command, Session
from swestream_tui.sources.mirror import Mirror

_MOST_BYTES = 50_000
_FEWEST_TESTS, _MOST_TESTS = 2, 10
_INTROSPECTION = re.compile(
    r"\bgetsource\w*|\bfindsource\b|\bget_source\b|\b__code__\b|\bco_(code|consts|names)\b|\bdis\.(dis|Bytecode|get_\w+)"
    r"|\blinecache\b|\w\.__file__|\bgetfile\b|Function\.prototype\.toString|fix\.patch|\bgit\W+(diff|log|show|status)\b"
)
_IMPORT = re.compile(r"^\s*(#\s*include|import\b|(}\s*)?from\b|//|/?\*|#\s)|\b(require|import)\(")


class Unfit(Exception):
    """The message is for the agent."""


def relative(path: str) -> str:
    return posixpath.normpath(path.strip()).removeprefix("/testbed/") if path.strip() else ""


async def fetch(session: Session, path: str) -> str:
    if path.startswith(("/", "../")) or not path.isprintable() or ".git" in path.lower().split("/"):
        raise Unfit(f"{path!r} is not a path inside /testbed")
    script = f'test -f "$FILE" && head -c {_MOST_BYTES + 1} -- "$FILE" >"$OUTPUT"'
    content = (await session.run(Command(script, 60, env={"FILE": path}))).collected
    if not content.strip():
        raise Unfit(f"{path} is missing or empty: write it with bash before you answer")
    if len(content) > _MOST_BYTES:
        raise Unfit(f"{path} is longer than {_MOST_BYTES:,} bytes")
    return content.decode(errors="replace")


def refuse_unfit(subject: ChangeInRepo, path: str, text: str) -> None:
    if path in subject.merged.paths or path in subject.base.paths:
        raise Unfit(f"{path} is one of the repository's files; your tests go in a new one")
    if role_of(path) is not Role.TEST or not language_of(path):
        raise Unfit(f"{path} is not named or placed as a test file is")
    if found := _reads_source(subject, text):
        raise Unfit(f"{path} looks at the source text ({found}); test what the code does")
    if found := _new_private_name(subject, text):
        raise Unfit(f"{path} uses {found}, a private name that the fix adds and another solution would not have")


def refuse_miscounted(tests: Collection[str]) -> None:
    if tests and not _FEWEST_TESTS <= len(tests) <= _MOST_TESTS:
        raise Unfit(f"the new file needs {_FEWEST_TESTS} to {_MOST_TESTS} test functions, and has {len(tests)}")


def add(mirror: Mirror, merge: str, subject: ChangeInRepo, path: str, text: str) -> tuple[ChangeInRepo, str]:
    """The change as if it had come with this file, and the patch that adds it."""
    with tempfile.TemporaryDirectory() as folder:
        git = replace(mirror.git, env={**mirror.git.env, "GIT_INDEX_FILE": f"{folder}/index"})
        git.run("read-tree", merge)
        blob = git.text("hash-object", "-w", "--stdin", stdin=text.encode())
        git.run("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
        tree = git.text("write-tree")
    patch = mirror.git.run("diff-tree", "-r", "-p", "--binary", merge, tree).decode()
    files = (*subject.change.files, ChangedFile(path, Role.TEST, FileStatus.ADDED, text.count("\n")))
    change = replace(subject.change, files=files, test_patch=subject.change.test_patch + patch)
    return replace(subject, merged=mirror.snapshot(tree), change=change), patch


def _reads_source(subject: ChangeInRepo, text: str) -> str:
    if found := _INTROSPECTION.search(text):
        return found[0]
    code = "\n".join(line for line in text.split("\n") if not _IMPORT.search(line))
    names = (posixpath.basename(path) for path in subject.change.paths(Role.SOURCE))
    return next((name for name in names if re.search(rf"[\"'`/]{re.escape(name)}[\"'`]", code)), "")


def _new_private_name(subject: ChangeInRepo, text: str) -> str:
    """A private name that the fix adds and the test uses, or an empty string."""
    words: set[str] = set(re.findall(r"\w+", text))
    for path in subject.change.paths(Role.SOURCE):
        for name in sorted(words & outline_of(path, subject.merged.read(path)).private_names):
            if not subject.base.search(rf"(^|[^[:alnum:]_]){name}([^[:alnum:]_]|$)"):
                return name
    return ""
