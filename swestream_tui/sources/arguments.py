"""Checking the sources on a command line, before anything starts."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from swestream_tui.domain.errors import InputError
from swestream_tui.settings.sources import GitHubSettings
from swestream_tui.sources import lists, rows, spec
from swestream_tui.sources.clones import Clone
from swestream_tui.sources.languages import require_supported
from swestream_tui.sources.snapshot import GitSnapshot
from swestream_tui.sources.spec import Source


def specs_of(arguments: Iterable[str], github: GitHubSettings, warn: Callable[[str], None]) -> list[str]:
    """The distinct sources, as they are stored. A bad argument is an error.

    A bad line in a file is only a warning, unless the file has no good one.
    """
    distinct: dict[object, str] = {}
    for argument in arguments:
        for source in _expanded(spec.parse(argument, github), github, warn):
            distinct.setdefault(source.key, source.spec)
    return list(distinct.values())


def _expanded(source: Source, github: GitHubSettings, warn: Callable[[str], None]) -> Iterator[Source]:
    path = Path(source.location)
    if not source.is_local:
        yield source
    elif path.is_dir():
        clone = Clone.at(path)
        require_supported(str(path), GitSnapshot(clone.git, clone.head).paths)
        yield source
    elif not path.is_file():
        raise InputError("A list has to be a regular file, not a pipe or a device. Save it first.")
    else:
        yield from _listed(path, github, warn)


def _listed(path: Path, github: GitHubSettings, warn: Callable[[str], None]) -> Iterator[Source]:
    good = bad = 0
    for item in rows.read_rows(path) if rows.holds_rows(path) else lists.read_list(path, github):
        if isinstance(item, InputError):
            warn(str(item))
            bad += 1
        else:
            yield item if isinstance(item, Source) else Source(f"{spec.ROWS}{path}")
            good += 1
        if bad >= 20 and not good:
            break
    if not good:
        raise InputError(f"{path} holds neither a list of repositories nor SWE-bench rows.")
