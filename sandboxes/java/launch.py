"""Running test classes in a JVM of their own, on whichever frameworks the class path holds."""

import hashlib
import os
import re
import secrets
import shutil
import signal
import subprocess
from pathlib import Path

import tools

FRAMEWORK = re.compile(r"/(junit|opentest4j|testng|hamcrest|assertj|truth|mockito)[^/]*\.jar$")
ADAPTERS = {"OnPlatform": r"/junit-platform-launcher-", "OnJUnit4": r"/junit(-dep)?-4\.", "OnTestNG": r"/testng-\d"}
ANNOTATIONS = {
    "@org.junit.jupiter.api.Test": r"/junit-jupiter-api-",
    "@org.junit.Test": ADAPTERS["OnJUnit4"],
    "@org.testng.annotations.Test": ADAPTERS["OnTestNG"],
}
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
    return {(g, name, v): tools.LOCAL / g.replace(".", "/") / name / v / f"{name}-{v}.jar" for g, name, v in wanted}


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


def applying(patterns, path):
    """The names whose jar is on the class path."""
    return [name for name, jar in patterns.items() if any(re.search(jar, entry) for entry in path)]


def runner(path):
    """The class path with our runner on it, and the adapters that apply. It is compiled once for each set of jars."""
    path = frameworks_first([*map(str, companions(path).values()), *path])
    adapters, canary = applying(ADAPTERS, path), tools.scratch() / "Canary.java"
    marks = " ".join(applying(ANNOTATIONS, path))
    canary.write_text((tools.HERE / canary.name).read_text().replace("/* ANNOTATIONS */", marks))
    sources = [canary, *(tools.HERE / f"{name}.java" for name in ("Runner", *adapters))]
    jars = ":".join(entry for entry in path if FRAMEWORK.search(entry) or "/apiguardian" in entry)
    classes = tools.STATE / hashlib.sha1(b"".join(map(Path.read_bytes, sources)) + jars.encode()).hexdigest()
    if not classes.exists():
        fresh = tools.scratch()
        done = tools.javac(["-proc:none", "-nowarn", "-cp", jars, "-d", str(fresh), *map(str, sources)])
        if done.returncode:
            raise SystemExit(done.stdout)
        classes = shutil.copytree(fresh, classes) if os.access(tools.STATE, os.W_OK) else fresh
    return [str(classes), *path], adapters


def run(suite, classes):
    """Runs the named methods of each class, or all if none is named. Only results that the runner sealed count."""
    if not classes:
        return []
    path, adapters = runner(suite["path"])
    found, groups = [], [list(classes)]
    while groups:
        names = groups.pop(0)
        status, sealed, last = start(suite, path, adapters, {name: classes[name] for name in names})
        if sealed is not None:
            found += sealed
        elif status == -signal.SIGKILL or last not in names:  # It ran out of memory, or never started.
            return []
        else:
            # The class that ended the JVM has no results. Those before and after it are run without it.
            message = f"The JVM ended with status {status} while it ran {last}."
            found += [(last + mark, "unloaded", message, 0) for mark in "#$"]
            groups += filter(None, (names[: names.index(last)], names[names.index(last) + 1 :]))
    return found


def start(suite, path, adapters, classes):
    """Runs one JVM. Returns its exit status, its results if it ran to its end, and the last class that it began."""
    options = " ".join(suite["options"])
    quick = [flag for flag in tools.QUICK if not ("GC" in flag and re.search(r"\+Use\w+GC", options))]
    # Java asks /etc/passwd for these, where the tests' user has no entry.
    user = [f"-Duser.home={Path.home()}", f"-Duser.name={os.environ.get('USER', 'root')}"]
    env = {name: value for name, value in os.environ.items() if name != "HELPERS"} | suite["env"]
    # The files and the seal are read from the input before any of the project's code is loaded.
    file, progress, seal = tools.scratch() / "outcomes", tools.scratch() / "progress", secrets.token_hex(16)
    lines = (" ".join([name, *methods]) for name, methods in classes.items())
    orders = "\n".join([str(file), str(progress), seal, " ".join(adapters), *lines, ""])
    command = ["java", *quick, *user, "-ea", *suite["options"], "-cp", ":".join(path), "swestream.Runner"]
    Path(suite["folder"]).mkdir(parents=True, exist_ok=True)
    status = subprocess.run(command, input=orders.encode(), cwd=suite["folder"], env=env).returncode
    text, last = (each.read_text(errors="replace") if each.exists() else "" for each in (file, progress))
    return status, results(text, seal), last


def results(text, seal):
    """The id, outcome, message and seconds of each test. None if the runner did not write the text."""
    *fields, last = text.split("\0")
    if last != seal:
        return None
    return [(*fields[at : at + 3], float(fields[at + 3])) for at in range(0, len(fields), 4)]
