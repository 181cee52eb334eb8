"""What each file of a repository is for, judged by whole parts of its path."""

import posixpath
import re
from functools import lru_cache

from swestream_tui import ecosystems
from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.protocol import Ecosystem

_TEST_FOLDERS = {"test", "tests", "__tests__", "__mocks__", "unittest", "unittests", "unit_tests", "integration_tests"}
_TOP_TEST_FOLDERS = {"testing", "spec", "specs", "e2e", "fixtures", "snapshots", "testsuite"}
"""Deeper down, these are as often part of the product."""
_TEST_DATA = {"testdata", "test_data", "test-data", "test_fixtures", "test-fixtures", "__fixtures__", "__snapshots__"}
_DATA = {"fixtures", "data", "resources", "snapshots"}
_VENDORED = {"vendor", "_vendor", "vendored", "third_party", "third-party", "thirdparty", "3rdparty", "node_modules"}
_TOP_DOC_FOLDERS = {"doc", "docs", "documentation", "example", "examples", "website", "man"}
_NOTE_FOLDERS = {"changelog", "changelog.d", "changelogs", "changes", ".changeset", "news", "newsfragments"}
_TOP_TOOL_FOLDERS = {"ci", "benchmark", "benchmarks", "bench"}

_PROSE = r"(\.(md|mdx|markdown|rst|txt|adoc))?"
_CHANGELOG = re.compile(rf"(change[-_]?log|changes|history|news|releases|release[-_]?notes|whatsnew){_PROSE}")
_DOC = re.compile(rf".*\.(md|mdx|markdown|rst|adoc)|(readme|licen[cs]e|copying|authors|contributors|notice){_PROSE}")
_GENERATED = re.compile(r".*(\.min\.(js|css)|\.(js|css)\.map|_pb2(_grpc)?\.pyi?|\.pb\.(go|cc|h)|[._]generated\.\w+)")


def language_of(path: str) -> str | None:
    """The language that a file's suffix stands for. `Repository.language` gives that of a whole project."""
    return ecosystems.languages().get(posixpath.splitext(path)[1])


def ecosystem_of(path: str) -> Ecosystem | None:
    """The ecosystem of a file's own language."""
    language = language_of(path)
    return ecosystems.for_language(language) if language else None


def is_test_file(snapshot: Snapshot, path: str) -> bool:
    """Whether the runner's settings make a test of a file that looks like source."""
    ecosystem = ecosystem_of(path)
    return bool(ecosystem and ecosystem.is_test_file and ecosystem.is_test_file(snapshot, path))


@lru_cache(maxsize=8192)
def role_of(path: str, in_use: frozenset[Ecosystem] | None = None) -> Role:
    """A file's role by its path. `in_use` is the repository's ecosystems, where they are known.

    `Repository.role` also reads the project's settings, so prefer it where there is a snapshot.
    """
    *folders, name = path.lower().split("/")
    if embedded := _embedded_role(folders):
        return embedded
    if role := _by_conventions(path, in_use):
        return role
    top = folders[0] if folders else ""
    if top in _TOP_TEST_FOLDERS or _TEST_FOLDERS.intersection(folders) or name.endswith((".snap", ".golden")):
        return Role.TEST
    if top in _TOP_DOC_FOLDERS or _DOC.fullmatch(name) or is_changelog(path):
        return Role.DOCS
    if top == "dist" or _GENERATED.fullmatch(name):
        return Role.GENERATED
    if top in _TOP_TOOL_FOLDERS or path.startswith("."):
        return Role.OTHER
    return Role.SOURCE if language_of(path) else Role.OTHER


@lru_cache(maxsize=8192)
def is_claimed_by_others(path: str) -> bool:
    """Whether the file's role may depend on which ecosystems its repository uses."""
    others = (each for each in ecosystems.every() if each is not ecosystem_of(path))
    return any(each.role(path) not in (None, Role.MANIFEST) for each in others)


def is_c_source(path: str) -> bool:
    """Whether a file is C code that lies where source does. Projects in other languages build such files too."""
    return path.endswith(".c") and role_of(path) is Role.SOURCE


def is_changelog(path: str) -> bool:
    """Whether a file is a changelog, or a fragment of one."""
    *folders, name = path.lower().split("/")
    return not language_of(path) and bool(_CHANGELOG.fullmatch(name) or _NOTE_FOLDERS.intersection(folders))


def _by_conventions(path: str, in_use: frozenset[Ecosystem] | None) -> Role | None:
    """Code follows its own language's rules. Data, and code that the project does not build, follow the project's."""
    own = ecosystem_of(path)
    if own and (in_use is None or own in in_use):
        asked = [own]
    else:
        asked = [each for each in ecosystems.every() if in_use is None or each in in_use]
        asked += [own] if own else []
    for ecosystem in asked:
        if role := ecosystem.role(path):
            return role
    # A manifest's name means the same in any repository, and `conanfile.py` is one though its suffix is Python's.
    return Role.MANIFEST if any(each.role(path) is Role.MANIFEST for each in ecosystems.every()) else None


def _embedded_role(folders: list[str]) -> Role | None:
    """Test data and vendored code can hold whole projects, whose manifests and tests are not this project's."""
    in_tests = False
    for folder in folders:
        if folder in _TEST_DATA or (in_tests and (folder in _DATA or folder in _VENDORED)):
            return Role.TEST
        if folder in _VENDORED:
            return Role.GENERATED
        in_tests = in_tests or folder in _TEST_FOLDERS
    return None
