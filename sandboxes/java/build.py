"""A build as its tool once ran it: each call of javac, and how tests are started.

Replaying those calls takes a fraction of the tool's time. The tool runs again only for what javac alone cannot redo.
"""

import filecmp
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import tools
from javac import LINT, hashes

SAVED = tools.STATE / "build.json"
HAS_FURTHER = tools.STATE / "further-modules"
"""It exists if the image has the modules that only widen the guard."""
PATHS = {"-classpath": "path", "-cp": "path", "--class-path": "path", "--module-path": "path", "-p": "path"}
PATHS |= {"-sourcepath": "roots", "--source-path": "roots", "-d": "output", "-s": "generated"}
MODULAR = ("--patch-module", "--add-reads", "--module-version", "--add-modules")
"""Everything runs on the class path, so these go."""
AGENT = re.compile(r"-javaagent:([^=]*)")
SOURCE_SET = re.compile(r"(/testbed(?:/.*?)??)/src/(main|test\w*)/")


class DoesNotBuild(SystemExit):
    pass


def unit_of(record):
    """One call of javac."""
    unit = {"options": [], "sources": [], "path": [], "roots": [], "output": [], "generated": []}
    arguments = iter(record["arguments"])
    for argument in arguments:
        if argument in PATHS:
            unit[PATHS[argument]] += filter(None, next(arguments).split(":"))
        elif argument in MODULAR:
            value = next(arguments)
            if argument == "--patch-module":
                unit["path"] += [entry for entry in value.partition("=")[2].split(":") if entry.endswith("classes")]
            elif value.startswith(("java.", "jdk.")):
                unit["options"] += [argument, value]
        elif argument.endswith(".java"):
            if not argument.endswith("/module-info.java"):
                unit["sources"].append(argument)
        elif not (LINT.fullmatch(argument) or argument.startswith(MODULAR)):
            unit["options"].append(argument)
    unit["output"] = unit["output"][0]
    unit["roots"] = [root for root in unit["roots"] if root not in unit["generated"]]
    unit["sources"] = [source for source in unit["sources"] if within(source, unit["roots"])]
    unit["left_out"] = sorted(set(java_files(unit["roots"])) - set(unit["sources"]))
    present = hashes(unit["output"])
    made = record.get("made", present)
    return unit | {"made": list(made), "reworked": any(present.get(name) != made[name] for name in made)}


def late_property(found):
    """The value of a property that Maven fills in only as Surefire starts. A jar is taken in its newest version."""
    group, _, rest = found[1].partition(":")
    if rest.endswith(":jar"):
        name = rest.removesuffix(":jar")
        jars = tools.LOCAL.glob(f"{group.replace('.', '/')}/{name}/*/{name}-*[0-9].jar")
        return str(max(jars, key=lambda jar: list(map(int, re.findall(r"\d+", jar.parent.name))), default=""))
    return str(tools.LOCAL) if found[1] == "settings.localRepository" else ""


def surefire_suite(file):
    settings = ElementTree.parse(file).getroot()

    def table(name):
        return {entry.tag: entry.text or "" for entry in settings.findall(f"{name}/*") if not len(entry)}

    folder = settings.findtext("basedir")
    words = shlex.split(re.sub(r"[@$]\{([^}]*)\}", late_property, settings.findtext("argLine") or ""))
    # A missing agent would keep the JVM from starting.
    words = [word for word in words if not (jar := AGENT.match(word)) or os.path.isfile(os.path.join(folder, jar[1]))]
    properties = {"basedir": folder, **table("systemPropertyVariables")}
    options = words + [f"-D{name}={value}" for name, value in properties.items()]
    folder = os.path.join(folder, settings.findtext("workingDirectory") or "")
    env = table("environmentVariables")
    return {"output": settings.findtext("output"), "folder": folder, "options": options, "env": env}


def within(path, folders):
    return path.startswith(tuple(f"{folder}/" for folder in folders))


def java_files(roots):
    return sorted(str(path) for root in roots for path in Path(root).rglob("*.java") if path.name != "module-info.java")


def source_names(unit):
    return set(map(os.path.basename, unit["sources"]))


def holds_copies(folder, unit):
    pairs = [(Path(folder, name), Path(unit["output"], name)) for name in unit["made"] if name.endswith(".class")]
    return bool(pairs) and all(copy.is_file() and own.is_file() and filecmp.cmp(copy, own) for copy, own in pairs)


def walk():
    for folder, folders, names in os.walk("/testbed"):
        folders[:] = [name for name in folders if name != ".git"]
        yield from (f"{folder}/{name}" for name in names)


def tracked():
    listed = subprocess.run(["git", "ls-files", "-z"], cwd="/testbed", capture_output=True, check=True).stdout
    return [f"/testbed/{name}" for name in os.fsdecode(listed).split("\0")[:-1]]


class Build:
    def __init__(self, units, suites, inputs=None, copied=None, written=None, mirrors=None):
        self.units, self.suites = units, suites
        self.mirrors = mirrors if inputs else self.find_mirrors()
        """For each folder of classes, the others into which the tool copies them."""
        self.inputs = inputs or self.read_inputs()
        self.copied = copied if inputs else self.find_copied()
        """For each folder of resources that the tool copies unchanged, where to."""
        files = [] if inputs else tracked()
        roots = (root for unit in units for root in unit["roots"])
        self.written = written if inputs else [root for root in roots if any(within(f, [root]) for f in files)]
        """The source folders that people write, unlike those that the tool generates."""

    @classmethod
    def describe(cls, job, offline):
        """Runs the tool from clean."""
        for folder in cls.folders(job):
            shutil.rmtree(folder, ignore_errors=True)
        records, root = tools.scratch(), Path("/testbed", job["root"])
        options = [f"-Dswestream.records={records}", *(["--offline"] if offline else [])]
        modules = [module for module in job["modules"] if (root / module).is_dir()]
        if job["tool"] == "gradle":
            status = tools.gradle(root, [*options, "swestreamDescribe"], modules)
        else:
            os.environ["SWESTREAM_RECORDS"] = str(records)
            shim = records / "javac"
            shim.write_text(f'#!/bin/sh\nexec /usr/bin/python3 -ESB {tools.HERE}/javac.py "$@"\n')
            shim.chmod(0o755)
            status = tools.maven(root, [*options, "--quiet", f"-Dswestream.javac={shim}", "test-compile"], modules)
        if status:
            raise DoesNotBuild(f"{job['tool']} could not build the project")
        calls = (unit_of(json.loads(file.read_text())) for file in sorted(records.glob("javac-*.json")))
        units = {(unit["output"], *unit["roots"]): unit for unit in calls if unit["sources"]}
        suites = [json.loads(file.read_text()) for file in sorted(records.glob("tests-*.json"), reverse=True)]
        suites += map(surefire_suite, records.glob("surefire*.xml"))
        return cls(list(units.values()), {suite["output"]: suite for suite in suites})

    @staticmethod
    def folders(job):
        """Where the tool writes."""
        files, name = tracked(), "build" if job["tool"] == "gradle" else "target"
        root = Path("/testbed", job["root"])
        modules = {Path(found[1]) for file in files if (found := SOURCE_SET.match(file))} | {root}
        folders = {module / name for module in modules} | {root / ".gradle"}
        return {folder for folder in folders if not any(file.startswith(f"{folder}/") for file in files)}

    @classmethod
    def load(cls):
        return cls(**json.loads(SAVED.read_text())) if SAVED.exists() else None

    def save(self):
        """Outside /testbed, where no patch reaches."""
        for output in self.outputs():
            if os.path.isdir(output):
                shutil.copytree(output, self.kept(output), dirs_exist_ok=True)
        self.inputs = self.read_inputs()
        SAVED.write_text(json.dumps(vars(self)))

    def restore(self):
        for output in self.outputs():
            shutil.rmtree(output, ignore_errors=True)
        for output in self.outputs():
            if self.kept(output).is_dir():
                shutil.copytree(self.kept(output), output, dirs_exist_ok=True)

    @staticmethod
    def kept(output):
        return tools.STATE / "classes" / output.lstrip("/")

    def outputs(self):
        paths = [entry for holder in (*self.units, *self.suites.values()) for entry in holder.get("path", ())]
        built = {entry for entry in paths if re.match(r"/testbed/(.*/)?(target|build)/", entry)}
        return sorted({entry for entry in built if not entry.endswith(".jar")} | {u["output"] for u in self.units})

    def read_inputs(self):
        roots = [root for unit in self.units for root in unit["roots"]]
        modules = {found[1] for root in roots if (found := SOURCE_SET.match(f"{root}/"))}
        modules |= {re.sub(r"/(target|build)/.*", "", output) for output in self.outputs()}
        files = (f for f in walk() if within(f, roots) or ((found := SOURCE_SET.match(f)) and found[1] in modules))
        return {file: hashlib.sha1(Path(file).read_bytes()).hexdigest() for file in files if os.path.isfile(file)}

    def find_copied(self):
        copied, outputs = {}, self.outputs()
        for module, kind in {found.groups() for file in self.inputs if (found := SOURCE_SET.match(file))}:
            source = f"{module}/src/{kind}/resources"
            places = ("target/classes" if kind == "main" else f"target/{kind}-classes", f"build/resources/{kind}")
            for output in (f"{module}/{place}" for place in places):
                if output in outputs and hashes(source).items() <= hashes(output).items():
                    copied[source] = output
        return copied

    def find_mirrors(self):
        mirrors, outputs = {}, self.outputs()
        for unit in self.units:
            # A module with the same sources compiles its own classes, and an edit here does not reach them.
            own = {other["output"] for other in self.units if source_names(unit) <= source_names(other)}
            mirrors[unit["output"]] = [other for other in outputs if other not in own and holds_copies(other, unit)]
        return mirrors

    def changes(self):
        now = self.read_inputs()
        return sorted(file for file in now.keys() | self.inputs.keys() if now.get(file) != self.inputs.get(file))

    def can_replay(self, changes):
        """Whether javac and plain copies are enough to bring the classes up to date."""
        entries = (entry for unit in self.units for entry in unit["path"])
        if any(re.match(r"/testbed/(.*/)?(target|build)/.*\.jar$", entry) for entry in entries):
            return False
        if any(unit["reworked"] and any(within(file, unit["roots"]) for file in changes) for unit in self.units):
            return False
        code = (file for file in changes if not within(file, self.copied) and not file.endswith((".html", ".md")))
        return all(file.endswith(".java") and within(file, self.written) for file in code)

    def copy_resources(self, changes):
        for source, output in self.copied.items():
            for file in (Path(file) for file in changes if within(file, [source])):
                copy = Path(output, file.relative_to(source))
                copy.unlink(missing_ok=True)
                if file.exists():
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(file, copy)

    def suite(self, unit):
        """How the tests that a unit compiles are started."""
        return {"path": [unit["output"], *unit["path"]], **self.suites[unit["output"]]}
