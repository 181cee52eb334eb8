"""Reading a Gradle build. Its scripts are programs, so only their plainest lines are understood."""

import posixpath
import re
from collections.abc import Callable
from datetime import date
from pathlib import PurePosixPath

from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.java import layout
from swestream_tui.ecosystems.java.tool import BuildFiles

_WRAPPER = "gradle/wrapper/gradle-wrapper.properties"
_PACKAGED = {
    5: ("5.6.4", 2018, range(8, 12)),
    6: ("6.8.2", 2020, range(8, 12)),
    7: ("7.4.2", 2021, range(8, 18)),
    8: ("8.11.1", 2023, range(8, 22)),
    9: ("9.3.1", 2026, range(17, 26)),
}
"""For each major version: the packaged release, the year that projects took it up, and the JDKs that it runs on."""
_NEEDED = re.compile(r"""\b(?:api|implementation|compile|compileOnly|runtimeOnly)\b[ (]*["']([\w.-]+:[^"'\s]+)["']""")
_INCLUDED = re.compile(r"""\binclude\b[ (]*((?:\s*["'][\w:.-]+["']\s*,?)+)""")
_PROJECT = re.compile(r"""\bproject\((?:path *[:=] *)?["']([\w:.-]+)["']""")
_LOADED = re.compile(r"""\b(?:includeBuild|apply[ (]*from *[:=])[ (]*["']([\w./-]+)["']""")


class Gradle:
    name = "gradle"

    def root(self, snapshot: Snapshot, path: str) -> str | None:
        folders = ["" if folder.name == "" else str(folder) for folder in PurePosixPath(path).parents]
        for name in ("settings.gradle", "build.gradle"):
            for folder in folders:
                if any(posixpath.join(folder, name + suffix) in snapshot.paths for suffix in ("", ".kts")):
                    return folder
        return None

    def files(self, snapshot: Snapshot, root: str) -> BuildFiles:
        prefix = root and root + "/"
        names = (path.removeprefix(prefix) for path in snapshot.paths if path.startswith(prefix))
        return {name: snapshot.read(prefix + name) for name in names if _defines_build(name)}

    def outline(self, files: BuildFiles) -> BuildFiles:
        def outlined(text: str) -> str:
            text = re.sub(r"""(?m)^(\s*version\s*=\s*["']?)\d[\w.-]*(["']?\s*)$""", r"\g<1>0\2", text)
            return "".join(f"{line}\n" for line in map(str.strip, text.split("\n")) if line and line[:2] != "//")

        return {name: outlined(text) for name, text in files.items() if name != _WRAPPER}

    def dependencies(self, files: BuildFiles) -> set[str]:
        return {found for text in files.values() for found in _NEEDED.findall(text)}

    def runs(self, files: BuildFiles, module: str) -> Callable[[str], bool]:
        return lambda path: "/src/test/" in f"/{path}"

    def uses(self, files: BuildFiles) -> dict[str, set[str]]:
        settings = files.get("settings.gradle", "") + files.get("settings.gradle.kts", "")
        listed = (name for names in _INCLUDED.findall(settings) for name in re.findall(r"[\w:.-]+", names))
        scripts = {name: text for name, text in files.items() if re.search(r"\.gradle(\.kts)?$", name)}
        folders = {*map(_folder, listed), *(posixpath.dirname(name) or "." for name in scripts)}
        found: dict[str, set[str]] = {folder: set() for folder in folders}
        for name, text in scripts.items():
            found[posixpath.dirname(name) or "."] |= folders.intersection(map(_folder, _PROJECT.findall(text)))
        return {folder: used for folder, used in found.items() if not re.match("buildSrc|build-logic", folder)}

    def test_inputs(self, files: BuildFiles) -> set[str]:
        scripts = ((posixpath.dirname(name), text) for name, text in files.items())
        return {posixpath.join(folder, path) for folder, text in scripts for path in _LOADED.findall(text)}

    def packages(self, files: BuildFiles, day: date) -> list[tuple[str, range]]:
        wrapper = re.search(r"gradle-(\d+)\.", files.get(_WRAPPER, ""))
        dated = max((major for major, (_, year, _) in _PACKAGED.items() if year <= day.year), default=0)
        wanted = int(wrapper[1]) if wrapper else dated
        nearest = sorted(_PACKAGED, key=lambda major: (abs(major - wanted), -major))[:2]
        return [(f"gradle={_PACKAGED[major][0]}", _PACKAGED[major][2]) for major in nearest]


def _folder(project: str) -> str:
    return project.strip(":").replace(":", "/") or "."


def _defines_build(name: str) -> bool:
    if name == _WRAPPER:
        return True
    return bool(re.search(layout.BUILD_FILE, name)) and not re.search(f"{layout.TEST_SOURCES}|pom.xml$", name)
