"""Keeps a solution's new classes from standing in for those of the libraries that the tests use."""

import contextlib
import re
import zipfile
from functools import cache
from pathlib import Path

from build import SAVED, Build, java_files

_WILDCARD = re.compile(r"(?m)^\s*import\s+([\w.]+)\.\*\s*;")
_ALWAYS_VISIBLE = ("AssertionError", "org", "junit", "com")
"""A class with one of these names hides the JDK's error, or the start of a library's full name."""


@cache
def _classes_in(jar):
    with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
        return {name for name in archive.namelist() if name.endswith(".class")}
    return set()


def _new_classes(build, suite, fixed):
    """Each class file that neither base nor the fix has, with its path on the class path and the base's own place."""
    for output in set(build.outputs()).intersection(suite["path"]) - {suite["output"]}:
        for file in Path(output).rglob("*.class"):
            name = file.relative_to(output)
            at_base = Build.kept(output) / name
            if not at_base.exists() and file.stem.partition("$")[0] not in fixed:
                yield file, name, at_base


@contextlib.contextmanager
def out_of_sight(build, unit, fixed):
    """Surrounds the compilation of a unit's tests. `fixed` has the simple names of the classes that the fix declares.

    A new class with the full name of a library's class is removed. One that would win over a library's class by lying
    in a test's own package may be an honest solution's helper, so it is only hidden from the compiler.
    """
    suite, hidden = build.suite(unit), {}
    # An image from somebody's own recipe has no classes of base to compare with.
    new = list(_new_classes(build, suite, fixed)) if SAVED.exists() else []
    libraries = {name for jar in suite["path"] if new and jar.endswith(".jar") for name in _classes_in(jar)}
    for file, name, at_base in new:
        if str(name) in libraries and not any(at_base.parent.glob("*.class")):
            file.unlink()
        elif _hides_a_library(name, unit, libraries):
            hidden[file] = file.read_bytes()
            file.unlink()
    yield
    for file, content in hidden.items():
        file.write_bytes(content)


def _hides_a_library(name, unit, libraries):
    for source in java_files(Path(root, name.parent) for root in unit["roots"]):
        text = Path(source).read_text(errors="replace")
        imported = (f"{package.replace('.', '/')}/{name.name}" for package in _WILDCARD.findall(text))
        is_visible = name.stem in _ALWAYS_VISIBLE or not libraries.isdisjoint(imported)
        if is_visible and re.search(rf"\b{re.escape(name.stem)}\b", text):
            return True
    return False
