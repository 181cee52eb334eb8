"""A project's test scripts, and the data files that hold their cases."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.c import layout
from swestream_tui.ecosystems.roles import role_of

_INTERPRETERS = {".sh": "bash", ".bash": "bash", ".py": "python3", ".pl": "perl"}
_NO_TEST = re.compile(r"(?i)bench|fuzz|(^|/)(cmake|data|fixtures|assets|helpers?|support|lib|tools|utils?|scripts)/")
_TITLE = re.compile(r'(?m)^[ \t]*test[ \t]+(?:\{([^{}\n]+)\}|"([^"\n]+)")')
_LEAST_CASES = 3


class Start(NamedTuple):
    """How a script is started where the build system does not say."""

    command: list[str]
    folder: str


class Scripts:
    """The test scripts at one commit. `listed` is the text of the build files, if they list the tests."""

    def __init__(self, snapshot: Snapshot, listed: str | None) -> None:
        self._snapshot, self._listed = snapshot, listed

    @cached_property
    def starts(self) -> dict[str, Start]:
        if units := dict(self._tcl_units()):
            return units
        with_line = self._snapshot.search("^#!")
        scripts = [path for path in self._files if path in with_line or path.endswith(tuple(_INTERPRETERS))]
        if self._listed is not None:
            scripts = [path for path in scripts if _is_listed(path, self._listed)]
        else:
            scripts = [path for path in scripts if not _NO_TEST.search(path) and re.search(r"(?i)test|\.t$", path)]
        sourced = " ".join(re.findall(r"(?m)^\s*(?:\.|source)\s+(.*)", "\n".join(map(self._snapshot.read, scripts))))
        found = {path: self._start(path) for path in scripts if not names(sourced, path)}
        return {path: start for path, start in found.items() if start}

    def data_of(self, script: str, changed: list[str]) -> list[str]:
        """Those of the changed files that the script names, and that may hold a case in each paragraph."""
        files = (path for path in changed if names(self._snapshot.read(script), path) and path not in self.starts)
        texts = {path: self._snapshot.read(path) for path in files if not path.endswith((*layout.CODE, *_INTERPRETERS))}
        paragraphs = {path: re.split(r"\n\s*\n", text) for path, text in texts.items() if not text.startswith("#!")}
        return [path for path, found in paragraphs.items() if len(found) >= _LEAST_CASES]

    def helper_folders(self, scripts: list[str]) -> list[str]:
        """The folders of the tests that have a Makefile of their own, and that these scripts take something from."""
        folders = (posixpath.dirname(path) for path in self._files if re.search(layout.MAKEFILE, path))
        text = "\n".join(map(self._snapshot.read, scripts))
        return sorted({folder for folder in folders if "/" in folder and f"{folder}/" in text})

    @cached_property
    def _files(self) -> list[str]:
        return [path for path in self._snapshot.paths if role_of(path) is Role.TEST and not layout.is_foreign(path)]

    def _start(self, path: str) -> Start | None:
        text, (folder, name) = self._snapshot.read(path), posixpath.split(path)
        first = re.match(r"#!(.*)", text)
        if not (
            interpreter := first[1].split() if first else _INTERPRETERS.get(posixpath.splitext(name)[1], "").split()
        ):
            return None
        is_at_home = f"{folder}/Makefile" in self._files or bool(re.search(r"""[\s="']\.\./""", text))
        return Start([*interpreter, f"/testbed/{path}"], folder if is_at_home else "")

    def _tcl_units(self) -> Iterator[tuple[str, Start]]:
        """Files of Tcl tests, where a runner at the top can be given one of them with `--single`."""
        runners = sorted((path for path in self._snapshot.paths if re.search(layout.RUNNER, path)), key=len)
        mains = re.findall(r"[\w/.-]+\.tcl\b", self._snapshot.read(runners[0])) if runners else []
        if not (main := next((path for path in mains if "--single" in self._snapshot.read(path)), None)):
            return
        top, text = posixpath.dirname(main), self._snapshot.read(main)
        # With `--durable` an error in one test does not end the others.
        options = [word for each in (["--clients", "1"], ["--durable"]) if each[0] in text for word in each]
        others = tuple(path.removesuffix("run.tcl") for path in self._files if path.endswith("/run.tcl"))
        for path in (path for path in self._files if path.endswith(".tcl") and not path.startswith(others)):
            unit = posixpath.relpath(path, top).removesuffix(".tcl")
            if "/" in unit and not _NO_TEST.search(path) and _TITLE.search(self._snapshot.read(path)):
                yield path, Start(["bash", runners[0], "--single", unit, *options], "")


def names(text: str, path: str) -> bool:
    """Whether a text holds the file's name."""
    return bool(re.search(rf"(?<![\w.-]){re.escape(posixpath.basename(path))}(?![\w.-])", text))


def changed_titles(old: str, new: str) -> list[str]:
    """The titles of the Tcl tests that are new or differ."""
    before, after = _tests_in(old), _tests_in(new)
    return [title for title, code in after.items() if before.get(title) != code]


def _tests_in(text: str) -> dict[str, list[str]]:
    parts = _TITLE.split(text)[1:]
    return {braced or quoted: code.split() for braced, quoted, code in zip(*[iter(parts)] * 3, strict=True)}


def _is_listed(path: str, lists: str) -> bool:
    """A list may give the names without their suffix, or by a pattern."""
    stem, suffix = posixpath.splitext(path)
    return names(lists, path) or bool(suffix and suffix in lists and (names(lists, stem) or f"*{suffix}" in lists))
