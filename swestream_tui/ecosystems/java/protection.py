"""Which files of a Java repository the grader puts back."""

import posixpath
import re

from swestream_tui.ecosystems.java import layout
from swestream_tui.ecosystems.java.project import Project

_NOT_PRODUCT = r"^(?!(.*/)?src/main/)"
_ALWAYS = (
    layout.TEST_SOURCES,
    rf"{_NOT_PRODUCT}(.*/)?tests?/",
    rf"{_NOT_PRODUCT}.*{layout.BUILD_FILE}",
    r"(^|/)(\.mvn|buildSrc|build-logic)/",
    r"(^|/)(junit-platform\.properties|testng[^/]*\.xml|lombok\.config)$",
    r"(^|/)mockito-extensions/",
    r"(^|/)(junit|opentest4j|testng|hamcrest|assertj|truth|mockito)[^/]*\.jar$",
    # Whatever is named here is loaded into the compiler or the runner without being asked for.
    r"/META-INF/services/(org\.junit\.|org\.testng\.|org\.assertj\.|javax\.annotation\.processing\.|com\.sun\.source\.)",
)


def patterns(project: Project) -> tuple[str, ...]:
    files = project.build_files(project.subject.merged)
    named = (posixpath.normpath(posixpath.join(project.root, path)) for path in project.tool.test_inputs(files))
    places = sorted({*named, *_test_modules(project)} - {"."})
    return (*_ALWAYS, *(f"^{re.escape(place)}(/|$)" for place in places if not _holds_fix(project, place)))


def _test_modules(project: Project) -> list[str]:
    """A module with `test` in its name may hold the assertions."""
    names = project.build_files(project.subject.merged)
    folders = {posixpath.dirname(posixpath.join(project.root, name)) for name in names if "/" in name}
    return [folder for folder in folders if re.search(r"(^|[-_/])test(s|ing|lib|kit)?([-_/]|$)", folder)]


def _holds_fix(project: Project, place: str) -> bool:
    return any(f"{path}/".startswith(f"{place}/") for path in project.sources)
