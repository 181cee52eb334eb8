"""Finding Karma's settings, and the files that they send to the browser."""

import posixpath
import re
from collections.abc import Sequence

from swestream_tui.ecosystems.node import layout, packages, syntax
from swestream_tui.ecosystems.node.imports import Imports
from swestream_tui.ecosystems.node.invocation import Invocation
from swestream_tui.ecosystems.node.packages import Package

_USUAL_FOLDERS = (".", ".config", "config", "test", "tests")
_USUAL_NAMES = ("karma.conf.js", "karma.conf.cjs", "karma.config.js", "karma.config.cjs", "karma.conf.ts")
_NOT_FILES = re.compile(r"(?ms)^\s*//[^\n]*|\bexclude\s*:\s*\[.*?\]")
_FILE = re.compile(r"""(["'`])([^"'`\s]*(?:\*[^"'`\s]*|\.[cm]?[jt]sx?))\1(?!\s*:)""")
"""A string that names files. One that is a key chooses a preprocessor."""


def invocation(
    package: Package, arguments: Sequence[str] = (), env: tuple[tuple[str, str], ...] = ()
) -> Invocation | None:
    """None if there are no settings, among the `arguments` or in a usual place."""
    usual = [packages.join(folder, name) for folder in _USUAL_FOLDERS for name in _USUAL_NAMES]
    named = [word for word in arguments if layout.is_code(word) and not word.startswith("-")]
    file = next((posixpath.normpath(name) for name in named or usual if package.text(name)), None)
    if file is None:
        return None
    job = Invocation(package.folder, "karma", flags=(file,))
    text = _NOT_FILES.sub("", "\n".join(texts(package, job).values()))
    base = re.search(r"""\bbasePath\s*:\s*(?:path\.\w+\(__dirname,\s*)?["'`]([^"'`]*)""", text)
    folder = packages.join(posixpath.dirname(file), base[1] if base else ".")
    places = (name if folder == "." else packages.join(folder, name) for _, name in _FILE.findall(text))
    return Invocation(package.folder, "karma", (), (file,), env, tuple(dict.fromkeys(places)), in_browser=True)


def texts(package: Package, job: Invocation) -> dict[str, str]:
    """The settings file and those that it imports, by path."""
    path, read = packages.join(job.folder, job.flags[0]), package.snapshot.read
    names = (name for name in syntax.imports(read(path)) if name.startswith("."))
    imported = (Imports(package).resolve(path, name) for name in names)
    return {each: read(each) for each in (path, *imported) if each and layout.is_code(each)}


def loaded_first(root: Package, job: Invocation) -> list[str]:
    """The settings, and the files that they list by name, such as polyfills."""
    listed = (packages.join(job.folder, place) for place in job.places)
    return [*texts(root, job), *(path for path in listed if layout.is_test_path(path) and root.snapshot.read(path))]
