"""Where a C project's build lies, and what the compiler was asked to do in it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
JOB = json.loads((HERE / "job.json").read_text())
ROOT = Path("/testbed", JOB["root"])
FOLDER = ROOT / ".swestream-build"
"""CMake and Meson build here. Make and Autotools build among the sources, as their projects expect."""
KEPT = Path("/opt/swestream/c/build")
"""`FOLDER` as it was at base. It lies outside /testbed, where no patch reaches."""
WORK = FOLDER / ".swestream"
"""The stand-in for the compiler, with what it reads and writes."""
COPIES = WORK / "copies"
"""The test sources that are compiled in place of the real ones, by their whole paths."""
_COMPILERS = ("cc", "gcc", "clang", "c++", "g++", "clang++")


def absolute(paths):
    return [f"/testbed/{path}" for path in paths]


def relative(path):
    return str(path).removeprefix("/testbed/")


def text_of(path):
    return Path(path).read_text(encoding="utf-8", errors="surrogateescape")


def save(name, value):
    (WORK / f"{name}.json").write_text(json.dumps(value))


def load(name, default):
    file = WORK / f"{name}.json"
    return json.loads(file.read_text()) if file.exists() else default


def prepare():
    """Brings back the build of base, and puts `compiler.py` ahead of the real compilers. Returns how to build."""
    shutil.rmtree(FOLDER, ignore_errors=True)
    if KEPT.exists():
        subprocess.run(["cp", "-a", KEPT, FOLDER], check=True)
    for name in ("bin", "steps", "calls"):
        (WORK / name).mkdir(parents=True, exist_ok=True)
    for name in _COMPILERS:
        (WORK / "bin" / name).write_text(f"#!/usr/bin/python3 -ESB\n{text_of(HERE / 'compiler.py')}")
        (WORK / "bin" / name).chmod(0o755)
    os.environ["PATH"] = f"{WORK}/bin:{os.environ['PATH']}"
    save("setup", setup := load("setup", JOB["setup"]))
    save("programs", absolute(JOB["programs"]))
    return setup


def run(command, folder=ROOT, building=True):
    """Whether a command worked. Unless it is `building`, the compiler is as it always is, which configuring needs."""
    env = os.environ | ({"SWESTREAM_BUILDING": "1"} if building else {})
    done = subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    lines = done.stdout.decode(errors="replace").replace(str(COPIES), "").splitlines()
    if done.returncode:
        print(*(line[:300] for line in lines[-150:]), sep="\n", flush=True)
    return not done.returncode


def ask(command, folder=ROOT):
    return subprocess.run(command, cwd=folder, capture_output=True, errors="surrogateescape").stdout


def steps():
    """Each compilation and link, as `compiler.py` noted it."""
    return [json.loads(file.read_text()) for file in sorted((WORK / "steps").glob("*.json"))]


def forget(step):
    """Removes what a step made, so that the next build makes it again."""
    output = Path(step["output"])
    # Libtool's stand-ins for an object or a program are what Make looks for.
    folder = output.parent.parent if output.parent.name == ".libs" else output.parent
    for path in (output, folder / output.name, *([folder / f"{output.stem}.lo"] if output.suffix == ".o" else [])):
        if path.is_file():
            path.unlink()
    (WORK / "steps" / f"{step['key']}.json").unlink(missing_ok=True)


def shadow(file, top):
    """Makes a place for another version of a file, in a tree below `top` whose other entries link to the real ones."""
    for folder in reversed(Path(file).parents[:-1]):
        twin = top / folder.relative_to("/")
        if twin.is_symlink():
            twin.unlink()
        if not twin.exists():
            twin.mkdir(parents=True)
            for entry in folder.iterdir():
                (twin / entry.name).symlink_to(entry)
    place = top / Path(file).relative_to("/")
    place.unlink(missing_ok=True)
    return place
