"""Reading a Maven build from its POMs."""

import platform
import posixpath
import re
from collections.abc import Callable, Iterator
from datetime import date
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.java.tool import BuildFiles

_RELEASES = {"3.9.9": date(2024, 8, 18), "3.6.3": date(2019, 11, 25), "3.3.9": date.min}
if platform.machine() != "x86_64":  # conda-forge has the oldest for no other processor.
    _RELEASES = {"3.9.9": _RELEASES["3.9.9"], "3.6.3": date.min}
_PROSE = {
    *("name", "description", "url", "inceptionYear", "organization", "licenses", "developers", "contributors"),
    *("mailingLists", "scm", "issueManagement", "ciManagement", "distributionManagement", "reporting"),
}
_OWN_VERSION = "0-SNAPSHOT"
_SUREFIRE = "plugin[artifactId='maven-surefire-plugin']/configuration"
_USUAL_TESTS = ["**/Test*.java", "**/*Test.java", "**/*Tests.java", "**/*TestCase.java"]
_TEST_INPUTS = (
    *("testSourceDirectory", "testResource/directory"),
    *("suiteXmlFile", "systemPropertiesFile", "includesFile", "excludesFile"),
)


class Maven:
    name = "maven"

    def root(self, snapshot: Snapshot, path: str) -> str | None:
        folders = [str(folder) for folder in PurePosixPath(path).parents]
        poms = [pom for folder in folders if snapshot.read(pom := _join(folder, "pom.xml"))]
        outermost = (pom for pom in reversed(poms) if poms[0] in _reachable(snapshot, pom))
        return next(map(posixpath.dirname, outermost), None)

    def files(self, snapshot: Snapshot, root: str) -> BuildFiles:
        paths = [*_reachable(snapshot, _join(root, "pom.xml")), _join(root, ".mvn/maven.config")]
        return {posixpath.relpath(path, root or "."): text for path in paths if (text := snapshot.read(path))}

    def outline(self, files: BuildFiles) -> BuildFiles:
        poms = _parsed(files)
        own = {pom.findtext("artifactId") for pom in poms.values()}
        versions = {pom.findtext("version") for pom in poms.values()}
        for pom in poms.values():
            pom[:] = [child for child in pom if child.tag not in _PROSE]
            for holder in pom.iter():
                version = holder.find("version")
                if version is not None and version.text in versions and holder.findtext("artifactId") in own:
                    version.text = _OWN_VERSION
            for properties in pom.findall("properties"):
                properties[:] = [child for child in properties if child.tag != "project.build.outputTimestamp"]
        return files | {path: tostring(pom, encoding="unicode") for path, pom in poms.items()}

    def dependencies(self, files: BuildFiles) -> set[str]:
        poms = _parsed(files).values()
        own = {pom.findtext("artifactId") for pom in poms}
        values = {f"${{{value.tag}}}": value.text or "" for pom in poms for value in pom.findall("properties/*")}
        needed = (
            [found.findtext(part, "") for part in ("groupId", "artifactId", "version")]
            for pom in poms
            for found in pom.findall("dependencies/dependency")
            if found.findtext("scope") != "test" and found.findtext("artifactId") not in own
        )
        return {":".join(values.get(part, part) for part in parts if part) for parts in needed}

    def runs(self, files: BuildFiles, module: str) -> Callable[[str], bool]:
        names = [_join(str(folder), "pom.xml") for folder in (PurePosixPath(module), *PurePosixPath(module).parents)]
        poms = [_parse(files[name]) for name in names if name in files]
        includes, excludes = _surefire_globs(poms, "includes") or _USUAL_TESTS, _surefire_globs(poms, "excludes")
        return lambda path: _matches(path, includes) and not _matches(path, excludes)

    def uses(self, files: BuildFiles) -> dict[str, set[str]]:
        poms, listed = _parsed(files), ["pom.xml"]
        for name in listed:
            links = poms[name].findall("modules/module") if name in poms else ()
            listed += [path for path in (_target(name, link) for link in links) if path in poms and path not in listed]
        folders = {poms[name].findtext("artifactId"): posixpath.dirname(name) or "." for name in listed if name in poms}
        needs = {
            posixpath.dirname(name) or ".": {one.text for one in pom.findall("dependencies/dependency/artifactId")}
            for name, pom in poms.items()
        }
        return {folder: {folders[name] for name in needs[folder] if name in folders} for folder in folders.values()}

    def test_inputs(self, files: BuildFiles) -> set[str]:
        named = (
            _join(posixpath.dirname(name), re.sub(r"^\$\{(project\.)?basedir\}/", "", found.text))
            for name, pom in _parsed(files).items()
            for setting in _TEST_INPUTS
            for found in pom.findall(f".//{setting}")
            if found.text and re.search(r"(?i)test|spec|check|fixture|suite|\.(xml|properties|txt)$", found.text)
        )
        # Tests may also be given a folder of the product's as a resource.
        return {path for path in named if "$" not in path and "src/main" not in path}

    def packages(self, files: BuildFiles, day: date) -> list[tuple[str, range]]:
        # Maven ships libraries of its own, so a Maven from after the change could hold a fixed copy of the project.
        return [(f"maven={version}", range(8, 99)) for version, released in _RELEASES.items() if released <= day][:1]


def _surefire_globs(poms: list[Element], setting: str) -> list[str]:
    """The patterns of the nearest POM that has any. Those with a property or a regular expression are not read."""
    for pom in poms:
        entries = (part for entry in pom.findall(f"build//{_SUREFIRE}/{setting}/*") for part in entry.itertext())
        if globs := [glob.strip() for text in entries for glob in text.split(",") if not re.search("[$%!#]", glob)]:
            return globs
    return []


def _matches(path: str, globs: list[str]) -> bool:
    """Surefire takes a pattern with or without a suffix and leading folders, and with dots for slashes."""
    bare = (re.sub(r"^\*\*/|\.(java|class|\*)$", "", glob) for glob in globs)
    anywhere = ("*/" + glob.replace("**/", "*").replace(".", "/") for glob in bare)
    return any(fnmatchcase(f"/{path.removesuffix('.java')}", glob) for glob in anywhere)


def _join(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


def _parse(text: str) -> Element:
    """Without namespaces and layout. A broken POM reads as empty, and the build then says why."""
    try:
        pom = fromstring(re.sub(r"^\s*<\?xml.*?\?>", "", text, flags=re.DOTALL))
    except ParseError:
        return Element("project")
    pom.attrib.clear()
    for element in pom.iter():
        element.tag, element.text, element.tail = element.tag.rpartition("}")[2], (element.text or "").strip(), None
    return pom


def _parsed(files: BuildFiles) -> dict[str, Element]:
    return {path: _parse(text) for path, text in files.items() if path.endswith(".xml")}


def _reachable(snapshot: Snapshot, start: str) -> list[str]:
    """A POM, its modules in any profile, and the parents that lie beside them."""
    found, within = [start], posixpath.dirname(start)
    for path in found:
        for other in _links(path, _parse(snapshot.read(path))):
            if other not in found and other.startswith(within) and not other.startswith("..") and snapshot.read(other):
                found.append(other)
    return found


def _links(path: str, pom: Element) -> Iterator[str]:
    return (_target(path, link) for link in (*pom.findall(".//modules/module"), *pom.findall("parent/relativePath")))


def _target(path: str, link: Element) -> str:
    target = _join(posixpath.dirname(path), link.text or "")
    return target if target.endswith(".xml") else _join(target, "pom.xml")
