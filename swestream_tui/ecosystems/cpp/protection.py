"""Which files of a C++ repository the grader puts back, and what the others may not do to the tests."""

import re
from collections import defaultdict

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.cpp import layout
from swestream_tui.ecosystems.cpp.project import Project
from swestream_tui.ecosystems.roles import role_of

_INCLUDE = re.compile(r"""(?m)^\s*#\s*include\s*[<"](?:\.\.?/)*([^>"\n]+)[>"]""")
_MACRO = re.compile(r"#\s*(?:cmake)?(?:define(?:01)?|undef)\s+(\w+)")
_DEFINES_MACRO = r"#[[:space:]]*(cmake)?(define|undef)"
_INCLUDES_FRAMEWORK = r"include.*(gtest(-spi)?\.h|doctest\.h|catch[[:alnum:]_]*\.hpp)"


def patterns(project: Project) -> tuple[str, ...]:
    """Not the CMake files outside the tests' folders: a solution may well add a source file to them."""
    is_framework = any(re.search(layout.FRAMEWORK, path) for path in project.subject.change.paths(Role.SOURCE))
    found = (layout.TEST_FOLDER, layout.TEST_FILE, r"(^|/)CTestCustom\.")
    return found if is_framework else (*found, layout.FRAMEWORK)


def evidence(subject: ChangeInRepo, protected: tuple[str, ...]) -> dict[str, object]:
    """What the project's own code does on either side of the change. `headers.py` lets a solution do as much."""
    merged, sides = subject.merged, (subject.base, subject.merged)

    def is_open(path: str) -> bool:
        return not any(re.search(pattern, path) for pattern in protected)

    defining = (side.read(path) for side in sides for path in filter(is_open, side.search(_DEFINES_MACRO)))
    including = (path for side in sides for path in side.search(_INCLUDES_FRAMEWORK))
    sources = [path for path in merged.paths if path.endswith((".c", *layout.LANGUAGES)) and not is_open(path)]
    sources = [path for path in sources if not re.search(layout.FRAMEWORK, path)]
    return {
        "protected": protected,
        "product_macros": sorted({name for text in defining for name in _MACRO.findall(text)}),
        "product_uses_framework": any(is_open(path) and role_of(path) is not Role.DOCS for path in including),
        "test_sources": sources,
        "test_includes": _includes(subject, sources),
    }


def _includes(subject: ChangeInRepo, sources: list[str]) -> dict[str, list[str]]:
    """Each header that the tests include and that is not the product's, with the repository's files of that name."""
    merged, by_name = subject.merged, defaultdict[str, list[str]](list)
    for path in sorted({*subject.base.paths, *merged.paths}):
        by_name[path.rpartition("/")[2]].append(path)
    found = {}
    for name in sorted({name for path in sources for name in _INCLUDE.findall(merged.read(path))}):
        known = [path for path in by_name[name.rpartition("/")[2]] if f"/{path}".endswith(f"/{name}")]
        if Role.SOURCE not in map(role_of, known):
            found[name] = known
    return found
