"""Lists of sources, as people keep them: text, CSV, JSON or JSON Lines."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import one_line
from swestream_tui.settings.sources import GitHubSettings
from swestream_tui.sources.records import column_key, read_records
from swestream_tui.sources.spec import Source, parse

_COLUMNS = (
    *("source", "fullname", "namewithowner", "repo", "repository", "reponame", "repositoryname", "slug", "htmlurl"),
    *("githuburl", "repourl", "repositoryurl", "cloneurl", "giturl", "url", "link", "github", "path"),
    *("repos", "repositories", "sources", "name"),
)
"""The columns that may hold the source, the likeliest first, without case, spaces and punctuation."""
_AROUND = re.compile(r"^[-*+]\s+|\s#(\D.*)?$")
"""A bullet before a source, or a comment after it."""
_OWNERS = ("owner", "org", "organization", "organisation", "user")


def read_list(path: Path, github: GitHubSettings) -> Iterator[Source | InputError]:
    """A bad line gives an error that names it, and the rest go on."""
    for where, value in read_records(path, _is_header):
        try:
            yield from _sources(value, github, path.parent)
        except InputError as error:
            yield InputError(f"{path}, {where}: {error}")


def _is_header(cells: list[str]) -> bool:
    return not any("/" in cell for cell in cells) and any(column_key(cell) in _COLUMNS for cell in cells)


def _sources(value: object, github: GitHubSettings, folder: Path) -> list[Source]:
    """A row without a header holds either sources alone, or one source among other facts."""
    if isinstance(value, InputError):
        raise value
    texts = _named(value) if isinstance(value, dict) else value if isinstance(value, list) else [value]
    sources, errors = [], []
    for text in (str(text).strip() for text in texts if text):
        try:
            if text.upper() != "N/A":
                sources.append(_source(text, github, folder))
        except InputError as error:
            errors.append(error)
    if not sources:
        raise errors[0] if errors else InputError("it names no repository; use a column or key `repo` or `url`.")
    if isinstance(value, dict):
        return sources[:1]
    # Beside a cell that is surely a repository, any other web address is a fact about it, such as its home page.
    sources = [each for each in sources if _is_surely_repository(each)] or sources
    return sources[:1] if errors else sources


def _source(cell: str, github: GitHubSettings, folder: Path) -> Source:
    source = parse(_AROUND.sub("", cell).strip("'`<> "), github, folder)
    if "://" not in source.location and not _is_surely_repository(source):  # Git would take `12:30` for a host.
        raise InputError(f"{one_line(cell, 120)!r} is not a repository. For SSH, write user@host:path.")
    return source


def _is_surely_repository(source: Source) -> bool:
    location = source.location
    return bool(
        source.github_name or source.is_local or location.endswith(".git") or re.match(r"(ssh://|[-\w.]+@)", location)
    )


def _named(row: Mapping[str, object]) -> list[str]:
    """The cells that may hold the source, the likeliest first."""
    cells = {column_key(name): cell.strip() for name, cell in row.items() if isinstance(cell, str) and cell.strip()}
    owner = next((cells[name] for name in _OWNERS if name in cells), None)
    texts = [cells[name] for name in _COLUMNS if name in cells]
    return [f"{owner}/{text}" if owner and "/" not in text else text for text in texts]
