"""Which JDK a commit was written for."""

import re
from datetime import date

from swestream_tui.ecosystems.ci import Workflows
from swestream_tui.ecosystems.java.project import Project

_IN_USE_SINCE = {8: date.min, 11: date(2019, 9, 1), 17: date(2022, 9, 1), 21: date.max, 25: date.max}
"""Newer ones are taken only on evidence: byte-code libraries, which mocks need, are slow to support them."""
_LAST_TO_COMPILE = {5: 8, 6: 11, 7: 17}
_LEVEL = re.compile(
    r"<(?:maven\.compiler\.)?(?:source|target|release|testSource|testRelease)>\s*(?:1\.)?(\d+)\s*<"
    r"|<(?:java|jdk)[.-]?(?:version|Version|level|release)>\s*(?:1\.)?(\d+)\s*<"
    r"|<requireJavaVersion>\s*<version>\s*\[?(?:1\.)?(\d+)"
    r"""|(?:(?:source|target)Compatibility|options\.release)\W+(?:set\(|JavaVersion\.VERSION_)?(?:1[._])?(\d+)"""
)
_TOOLCHAIN = re.compile(r"JavaLanguageVersion\.of\(\W*(\d+)")
_PIN_FILE = re.compile(r"(.*/)?\.(java-version|sdkmanrc|tool-versions)")
_PIN_LINE = re.compile(r"(?im)\bjava\s*[= ].*|^\d[\d.]*$")


def versions(project: Project, allowed: range) -> list[int]:
    """Long-term releases that can build the project, the likeliest first."""
    text = "\n".join(project.build_files(project.subject.merged).values())
    # A profile holds what only some JDKs get, such as tests of records.
    text = re.sub(r"(?s)<!--.*?-->|<profiles>.*?</profiles>", "", text)
    levels = [int("".join(groups)) for groups in _LEVEL.findall(text)]
    asked = [int(version) for version in _TOOLCHAIN.findall(text)]
    needed = max((level for level in levels + asked if level <= max(_IN_USE_SINCE)), default=8)
    usable = [version for version in _IN_USE_SINCE if version >= needed and version in allowed]
    newest = min((_LAST_TO_COMPILE.get(level, 99) for level in levels), default=99)
    dated = max(version for version, since in _IN_USE_SINCE.items() if since <= project.subject.date.date())
    tested = _tested(project)
    ideal = max(asked) if asked else min(newest, max(min(tested), min(dated, max(tested))) if tested else dated)
    return sorted(usable, key=lambda version: (version > newest, abs(version - ideal), version))


def _tested(project: Project) -> set[int]:
    merged = project.subject.merged
    pins = (merged.read(path) for path in merged.paths if _PIN_FILE.fullmatch(path))
    lines = [line for pin in pins for line in _PIN_LINE.findall(pin)]
    lines += Workflows(merged).versions(r"java([-_]version)?|jdk")
    numbers = {int(number) for line in lines for number in re.findall(r"(?<![\d.])(?:1\.)?(\d+)", line)}
    return numbers & _IN_USE_SINCE.keys()
