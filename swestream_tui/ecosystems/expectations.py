"""Finding the files outside the tests' folders that tests read as their expected output."""

import posixpath
import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.roles import language_of

_DATA = re.compile(
    r"(?i)\.(txt|text|out|output|stdout|stderr|err|log|exp|expect|expected|gold|approved|ref|result|diff|patch|dat|bin"
    r"|json|jsonl|ya?ml|toml|xml|csv|tsv|html?|svg|png|pdf|sql|dot)$"
)
"""Outside the documentation, a file of any other kind may be a script or code in a language that we do not read."""
_PROSE = (".md", ".mdx", ".markdown", ".rst", ".adoc")
_LOADED_BY_FRAMEWORKS = {"resources", "templates", "static", "assets", "locale", "locales", "migrations"}
_STRING = re.compile(r""""([^"\n]{1,200})"|'([^'\n]{1,200})'|`([^`\n]{1,200})`""")
_COMMENT = re.compile(r'(?m)^[ \t]*((#\s|//\s|/?\*).*|"""(?s:.*?)""")')
_MOST_NAMES = 200


def expectations(snapshot: Snapshot, role: Callable[[str], Role], paths: Iterable[str]) -> list[str]:
    """Those of the paths that the strings in some test's code lead to, and that product code does not name."""
    files = [PurePosixPath(path) for path in paths if _may_be_expectation(path, role(path))]
    if not files:
        return []
    tests = [path for path in snapshot.search(_mention(files)) if language_of(path) and role(path) is Role.TEST]
    readers = [_Reader(path, snapshot.read(path)) for path in tests]
    if not (files := [file for file in files if any(reader.opens(file) for reader in readers)]):
        return []
    with_code = {posixpath.dirname(path) for path in snapshot.paths if language_of(path) and role(path) is Role.SOURCE}
    files = [file for file in files if any(each.opens(file, str(file.parent) in with_code) for each in readers)]
    product = [path for path in snapshot.search(_mention(files)) if role(path) is Role.SOURCE] if files else []
    readers = [_Reader(path, snapshot.read(path)) for path in product]
    return [str(file) for file in files if not any(each.may_load(file, role(str(file))) for each in readers)]


def _may_be_expectation(path: str, role: Role) -> bool:
    if role is not Role.OTHER:
        return role is Role.DOCS
    return bool(_DATA.search(path)) and not path.startswith(".") and _LOADED_BY_FRAMEWORKS.isdisjoint(path.split("/"))


def _mention(files: list[PurePosixPath]) -> str:
    """A search that finds at least the code which names one of the files, their folders or their kind."""
    words = {word for file in files for word in (file.suffix or file.name, file.parent.name, file.stem)}
    if len(words) > _MOST_NAMES:
        words = {word for file in files for word in (file.suffix or file.name, file.parts[0])}
    escaped = (re.sub(r"[^\w-]", ".", word) for word in sorted(words) if word)
    return f"({'|'.join(escaped)})([\"'`/]|$)"


class _Reader:
    """The paths, and the parts of paths, that one file of code holds in its strings."""

    def __init__(self, path: str, text: str) -> None:
        self._folder, self._text = PurePosixPath(path).parent, _COMMENT.sub("", text)
        strings = {"".join(groups) for groups in _STRING.findall(self._text)}
        self._paths = {text.rstrip("/") for text in strings if "://" not in text and not re.search(r"\s.*\s", text)}
        self._parts = {part for text in self._paths for part in text.split("/")} - {""}
        self._last_parts = {text.rpartition("/")[2] for text in self._paths} - {""}
        computed = (re.fullmatch(r"(?:.*(?:[*}]|%s))?(?:\.\w+)*(\.\w+)", part) for part in self._last_parts)
        self._suffixes = {found[1] for found in computed if found}
        """Those of names that are computed, as in `*.out`, `{name}.out` or `name + ".out"`."""

    def opens(self, file: PurePosixPath, is_beside_code: bool = False) -> bool:
        """Whether the strings lead to the file's folder, and there to the file."""
        folder = file.parent
        if file.name in self._last_parts:
            return folder == self._folder or folder.name in {"", *self._parts}
        if file.suffix in self._suffixes:
            return folder == self._folder or not self._parts.isdisjoint(folder.parts[-1:])
        is_listed = folder.name in self._last_parts and self._parts.issuperset(folder.parts[-2:-1])
        return is_listed and not is_beside_code and file.suffix not in _PROSE and not language_of(file.name)

    def may_load(self, file: PurePosixPath, role: Role) -> bool:
        """Whether product code could mean the file. In doubt it does, since product files must never be put back."""
        if file.name in self._text:
            return True
        if role is Role.DOCS:
            return self.opens(file)
        is_near = file.is_relative_to(self._folder)
        if file.stem in self._parts or (is_near and file.suffix in self._suffixes):
            return True
        # A directive may embed files by a pattern that is in no string.
        below = file.relative_to(self._folder).parts if is_near else ()
        patterns = [f"*{file.suffix}", *(f"{folder}/" for folder in below[:-1]), *(f"embed {part}" for part in below)]
        return self.opens(file) or (is_near and any(pattern in self._text for pattern in patterns))
