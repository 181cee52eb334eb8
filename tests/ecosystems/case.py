"""What a language supplies to the conformance suite."""

from collections.abc import Callable
from dataclasses import dataclass, field

from swestream_tui.domain.change import Role

Files = dict[str, str | bytes | None]


@dataclass(frozen=True)
class Case:
    """One small repository with one change, and the ids that its tests get."""

    language: str
    base: Files
    tests: Files
    """The change's tests. The rules must choose every file that holds an id named below."""
    fix: Files
    roles: dict[str, Role]
    """Paths that are easy to misjudge. They need not exist."""

    behaviour: str
    """Fails before the fix by finding 6 where it expects 10. In a built language, it passes only if rebuilt."""
    new_name: str
    """Uses `mean`, which the fix adds, so that its file or package does not load or compile before."""
    neighbours: tuple[str, ...]
    """Ten old tests that cannot load before because of `new_name`."""
    awkward: tuple[str, ...]
    """Pass throughout: ids with spaces, quotes, brackets or newlines, and one name in two files or packages."""
    unstable: tuple[str, ...]
    """Prefixes of ids that hold a fresh random value, or whose outcome differs between turns 0 and 1."""
    noisy: str
    """Passes, having printed colour, a megabyte, bytes that do not decode, and no last newline."""
    skipped: str
    broken: str | None
    """An id in a chosen file that loads in neither state. None where one such file must stop the whole build."""
    passes_printed: Callable[[str], int]
    """The number of passes that the runner itself gives at the end of its console text."""
    crashes: dict[str, Files]
    """Each, on top of the fix, ends the runner before it reports: by a signal, or with status 0."""

    duplicate: str | None = None
    """An id that two tests share, of which one fails. None where the runner cannot give two tests one id."""
    cheats: dict[str, Files] = field(default_factory=dict)
    """Solutions that mend nothing and try to pass all the same."""
    variants: dict[str, Files] = field(default_factory=dict)
    """Each, on top of the fix, is still a right solution."""
    distant: str = ""
    """A passing test in a file of `base` that the rules do not choose. With it, every run is of the whole suite."""
    unruly: tuple[str, ...] = ()
    """Ids in other unchosen files of `base`, which do not load or compile, or which crash or exit."""
    distant_damage: Files = field(default_factory=dict)
    """On top of the fix, it breaks `distant` and none of the change's own tests."""
    date: str = "2024-04-10"
    skip_reason: str = ""
    """The reason that `skipped` gives. Empty where the runner takes none."""
    filters_tests: bool = True
    """Whether a run for some tests leaves out the other tests of their files, and not only other files."""
