"""What Go's conventions say about a path."""

import posixpath
import re

from swestream_tui.domain.change import Role

LANGUAGES = {".go": "go"}
BUILD_CACHE = "/opt/go/cache"

HELPERS = r"(^|/)internal/([^/]+/)*([^/]+[-_])?test(s|ing|utils?|helpers?)?/"
"""Packages that exist for the tests. Outside `internal` such a package may be public, like net/http/httptest."""
_MANIFESTS = {"go.mod", "go.sum", "go.work", "go.work.sum", "Gopkg.toml", "Gopkg.lock", "glide.yaml", "glide.lock"}


def role(path: str) -> Role | None:
    *folders, name = path.split("/")
    if (name.endswith(".go") or name in _MANIFESTS) and any(folder.startswith("_example") for folder in folders):
        return Role.DOCS
    if name.endswith("_test.go") or re.search(HELPERS, path):
        return Role.TEST
    if name in _MANIFESTS and not {"test", "tests"}.intersection(folders):
        return Role.MANIFEST
    if name.endswith(".go") and folders in (["doc"], ["man"]):
        return Role.SOURCE
    return None


def is_built(path: str) -> bool:
    """Whether `go test ./...` would look at a file."""
    parts = path.split("/")
    return path.endswith(".go") and not any(part[0] in "._" or part in ("testdata", "vendor") for part in parts)


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."
