"""Configuring a CMake project, and building no more of it than some test files need."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
KEPT = Path("/opt/swestream/cpp/build")
"""The build of base. It lies outside /testbed, where no patch reaches."""
JOB = json.loads((HERE / "job.json").read_text())
ROOT = Path("/testbed", JOB["root"])
FOLDER = ROOT / ".swestream-build"
"""One level below the sources, where tests that open `../test/data` expect it."""
WORK = FOLDER / ".swestream"
"""The compiler's launcher and the lists that it goes by. They are kept and restored with the build."""
WATCHER = WORK / "returned.so"
RENAMED = WORK / "renamed"
"""Copies of the test sources, by their whole paths, that are compiled in their place."""


@dataclass
class Program:
    name: str
    path: Path
    units: dict[str, str]
    """For each test file that it holds, the source that is compiled: the file itself, or one that includes it."""


def absolute(paths):
    return [f"/testbed/{path}" for path in paths]


def write_list(name, paths):
    (WORK / name).write_text("".join(f"{path}\n" for path in paths))


def read_list(name):
    return (WORK / name).read_text().splitlines() if (WORK / name).exists() else []


def configure(*options):
    WORK.mkdir(parents=True, exist_ok=True)
    (WORK / "compile").write_text((HERE / "compile.sh").read_text())
    (WORK / "compile").chmod(0o755)
    shutil.copy(HERE / "canary.h", WORK)
    if not WATCHER.exists():
        subprocess.run(["/usr/bin/gcc", "-shared", "-fPIC", "-o", WATCHER, HERE / "returned.c"], check=True)
    query = FOLDER / ".cmake/api/v1/query/codemodel-v2"
    query.parent.mkdir(parents=True, exist_ok=True)
    query.touch()
    fixed = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_UNITY_BUILD=OFF", "-DCMAKE_CXX_SCAN_FOR_MODULES=OFF"]
    fixed += [f"-DCMAKE_{language}_COMPILER_LAUNCHER={WORK}/compile" for language in ("C", "CXX")]
    fixed += ["-DCMAKE_POLICY_VERSION_MINIMUM=3.5", "-DCMAKE_GTEST_DISCOVER_TESTS_DISCOVERY_MODE=PRE_TEST"]
    quiet = ["--no-warn-unused-cli", "-Wno-dev", "-Wno-deprecated", "--log-level=WARNING"]
    command = ["cmake", "-S", ROOT, "-B", FOLDER, "-G", "Ninja", *quiet, *fixed, *JOB["options"], *options]
    if subprocess.run(command).returncode:
        raise SystemExit("CMake cannot configure the project.")


def targets():
    """As CMake's file API gives them."""
    reply = FOLDER / ".cmake/api/v1/reply"
    index = json.loads(max(reply.glob("index-*.json")).read_text())
    model = json.loads((reply / index["reply"]["codemodel-v2"]["jsonFile"]).read_text())
    return [json.loads((reply / entry["jsonFile"]).read_text()) for entry in model["configurations"][0]["targets"]]


def sources_of(target):
    return [os.path.normpath(ROOT / entry["path"]) for entry in target["sources"] if "compileGroupIndex" in entry]


def includes(source, file):
    text = Path(source).read_text(errors="replace") if os.path.exists(source) else ""
    names = re.findall(r'^\s*#\s*include\s*"(?:\.\.?/)*([^"]+)"', text, re.MULTILINE)
    return any(file.endswith(f"/{name}") for name in names)


def programs(files):
    """One for each file. Of several, the one with the shortest name is taken for the plain build."""
    known = {target["id"]: target for target in targets()}
    executables = [target for target in known.values() if target["type"] == "EXECUTABLE"]
    executables.sort(key=lambda target: (len(target["name"]), target["name"]))
    holdings = []
    for target in executables:
        linked = (known[entry["id"]] for entry in target.get("dependencies", ()) if entry["id"] in known)
        parts = [target, *(other for other in linked if other["type"] == "OBJECT_LIBRARY")]
        holdings += [(target, source) for part in parts for source in sources_of(part)]
    found = {}
    for file in files:
        direct = (pair for pair in holdings if pair[1] == file)
        if pair := next(direct, None) or next((pair for pair in holdings if includes(pair[1], file)), None):
            name, path = pair[0]["name"], FOLDER / pair[0]["artifacts"][0]["path"]
            found.setdefault(name, Program(name, path, {})).units[file] = pair[1]
    return list(found.values())


def make(program, left_out):
    """Whether it was built. Test files that do not compile are built as empty, and listed in `broken`."""
    emptied = [Path(path) for path in read_list("emptied")]
    names = {f"{Path(path).name}.o" for path in left_out}
    for stale in emptied:
        if stale.name not in names or any(stale.name == f"{Path(unit).name}.o" for unit in program.units.values()):
            stale.unlink(missing_ok=True)
    write_list("left-out", left_out)
    write_list("tests", program.units.values())
    write_list("broken", [])
    program.path.unlink(missing_ok=True)
    command = ["ninja", "-C", FOLDER, "--quiet", "-j", os.environ["CPUS"], program.name]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    print(*(line[:300] for line in done.stdout.splitlines()), sep="\n", flush=True)
    return done


def restore():
    shutil.rmtree(FOLDER, ignore_errors=True)
    if KEPT.exists():
        subprocess.run(["cp", "-a", KEPT, FOLDER], check=True)


def forget(units):
    """Removes the objects of these sources, so that the next build makes them again."""
    names = {f"{Path(unit).name}.o" for unit in units}
    for path in FOLDER.rglob("*.o"):
        if path.name in names:
            path.unlink()


def inputs_by_object():
    """The files that each object was compiled from."""
    listing = subprocess.run(["ninja", "-t", "deps"], cwd=FOLDER, capture_output=True, errors="replace").stdout
    blocks = (block.strip("\n").split("\n") for block in listing.split("\n\n") if block.strip())
    return {
        head.partition(": #deps")[0]: [os.path.normpath(FOLDER / line.strip()) for line in lines]
        for head, *lines in blocks
    }


def write_copies(edit):
    """Has the compiler read edited copies of the tests."""
    for file in filter(Path.is_file, map(Path, absolute(JOB["test_sources"]))):
        copy = RENAMED / file.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        text = edit(file.read_text(encoding="utf-8-sig", errors="surrogateescape"))
        copy.write_text(f'#line 1 "{file}"\n{text}', errors="surrogateescape")


def settings():
    """The forced headers and the macros that the build passes to any compilation."""
    groups = [group for target in targets() for group in target.get("compileGroups", ())]
    flags = " ".join(part["fragment"] for group in groups for part in group.get("compileCommandFragments", ()))
    forced = re.findall(r"-(?:include|imacros)[\s=,]*(\S+)", flags)
    forced += [entry["header"] for group in groups for entry in group.get("precompileHeaders", ())]
    macros = [entry["define"] for group in groups for entry in group.get("defines", ())]
    macros += re.findall(r"(?:^|[\s\"',])-D\s*(\w+)", flags)
    return {Path(header.strip("<>\"'")).name for header in forced}, {re.match(r"\w*", macro)[0] for macro in macros}
