"""Running test classes in a JVM of their own, on whichever frameworks the class path holds."""

import hashlib
import os
import re
import secrets
import shutil
import subprocess
from pathlib import Path

import tools

LOCAL = Path.home() / ".m2/repository"
FRAMEWORK = re.compile(r"/(junit|opentest4j|testng|hamcrest|assertj|truth|mockito)[^/]*\.jar$")
ADAPTERS = {"OnPlatform": r"/junit-platform-launcher-", "OnJUnit4": r"/junit(-dep)?-4\.", "OnTestNG": r"/testng-\d"}
COMPANIONS = {
    "junit-platform-commons": ("org.junit.platform", "junit-platform-launcher", "junit-platform-engine"),
    "junit-jupiter-api": ("org.junit.jupiter", "junit-jupiter-engine"),
}
"""What a build tool adds to the class path by itself, in the version of a jar that is there."""


def frameworks_first(path):
    """So that no class of the project can stand in for an assertion."""
    return sorted(dict.fromkeys(path), key=lambda entry: not FRAMEWORK.search(entry))


def companions(path):
    """The coordinates of each missing jar, and its place in the local repository."""
    versions = dict(found.groups() for entry in path if (found := re.search(r"/([a-z-]+)-(\d[^/]*)\.jar$", entry)))
    wanted = [
        (group, name, versions[present])
        for present, (group, *names) in COMPANIONS.items()
        for name in names
        if present in versions and name not in versions
    ]
    if versions.get("junit", "").startswith("3."):
        wanted.append(("junit", "junit", "4.12"))
        wanted.append(("org.hamcrest", "hamcrest-core", "1.3"))
    return {(g, name, v): LOCAL / g.replace(".", "/") / name / v / f"{name}-{v}.jar" for g, name, v in wanted}


def fetch_launcher(path):
    """Maven downloads a build's extensions without needing any plug-in."""
    entry = "<extension><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></extension>"
    if missing := "".join(entry.format(*names) for names, jar in companions(path).items() if not jar.exists()):
        folder = tools.scratch()
        (folder / "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId>"
            f"<version>1</version><packaging>pom</packaging><build><extensions>{missing}</extensions></build></project>"
        )
        if tools.maven(folder, ["--quiet", "validate"]):
            raise SystemExit("The JUnit launcher cannot be fetched.")


def runner(path):
    """The class path with our runner on it, and the adapters that apply. It is compiled once for each set of jars."""
    path = frameworks_first([*map(str, companions(path).values()), *path])
    adapters = [name for name, jar in ADAPTERS.items() if any(re.search(jar, entry) for entry in path)]
    sources = [tools.HERE / f"{name}.java" for name in ("Runner", *adapters)]
    jars = ":".join(entry for entry in path if FRAMEWORK.search(entry) or "/apiguardian" in entry)
    classes = tools.STATE / hashlib.sha1(b"".join(map(Path.read_bytes, sources)) + jars.encode()).hexdigest()
    if not classes.exists():
        fresh = tools.scratch()
        done = tools.javac(["-proc:none", "-nowarn", "-cp", jars, "-d", str(fresh), *map(str, sources)])
        if done.returncode:
            raise SystemExit(done.stdout)
        shutil.copytree(fresh, classes)
    return [str(classes), *path], adapters


def run(suite, classes):
    """Runs the named methods of each class, or all if none is named. Only results that the runner sealed count."""
    if not classes:
        return []
    path, adapters = runner(suite["path"])
    options = " ".join(suite["options"])
    quick = [flag for flag in tools.QUICK if not ("GC" in flag and re.search(r"\+Use\w+GC", options))]
    env = {name: value for name, value in os.environ.items() if name not in ("REPORT", "HELPERS")} | suite["env"]
    # The file and the seal are read from the input before any of the project's code is loaded.
    file, seal = tools.scratch() / "outcomes", secrets.token_hex(16)
    lines = (" ".join([name, *methods]) for name, methods in classes.items())
    orders = "\n".join([str(file), seal, " ".join(adapters), *lines, ""])
    command = ["java", *quick, "-ea", *suite["options"], "-cp", ":".join(path), "swestream.Runner"]
    Path(suite["folder"]).mkdir(parents=True, exist_ok=True)
    subprocess.run(command, input=orders.encode(), cwd=suite["folder"], env=env)
    return results(file.read_text(errors="replace") if file.exists() else "", seal)


def results(text, seal):
    """The id, outcome, message and seconds of each test."""
    *fields, last = text.split("\0")
    if last != seal:
        return []
    return [(*fields[at : at + 3], float(fields[at + 3])) for at in range(0, len(fields), 4)]
