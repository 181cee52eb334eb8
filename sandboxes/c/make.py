"""Makefiles that people wrote. They list no tests, and often do not know which headers an object depends on."""

import os
import re
import shutil
from pathlib import Path

import autotools
import build
from build import JOB, ROOT, WORK, absolute
from entry import Entry

_NAMES = ("GNUmakefile", "makefile", "Makefile")
_MAKES_OWN = re.compile(r"MAKE\w*|MFLAGS|PATH|PWD|OLDPWD|SHLVL|_|SWESTREAM_BUILDING")


class Make:
    def __init__(self, options):
        self.options, self._started = options, []

    def configure(self):
        has_script = any((ROOT / name).is_file() for name in ("configure", "configure.ac", "configure.in"))
        return build.KEPT.exists() or not has_script or autotools.configure(self.options)

    def build_product(self):
        worked = self._make_all()
        self._put_back()
        return worked

    def _make_all(self):
        stale = [step for step in build.steps() if _is_stale(step)]
        for step in stale:
            build.forget(step)
        command = ["make", "-k", "-j", os.environ["CPUS"]]
        worked = build.run(command)
        if worked and not all(os.path.exists(step["output"]) for step in stale):
            worked = build.run([*command, "--always-make"])  # A bundled library is often built only once.
        return worked

    def build_tests(self, sources, has_scripts):
        self._started = list(filter(os.path.exists, self._started))  # An earlier try's programs have been removed.
        if any(map(_is_stale, build.steps())):
            self._make_all()
        for folder, target in _test_targets(sources):
            built = {source for step in build.steps() if step["is_program"] for source in step["sources"]}
            if not built.issuperset(sources):
                build.run(["make", "--ignore-errors", "-k", *target], folder)
        if not sources or has_scripts:
            self.build_product()
        for folder in absolute(JOB["helper_folders"]):
            build.run(["make", "-k", "-j", os.environ["CPUS"]], folder)
        self._put_back()

    def entries(self):
        """The ways in which the Makefile started each test program."""
        for step in (step for step in build.steps() if step["is_program"] and not step["errors"]):
            calls = [os.fsdecode(call.read_bytes()).split("\0") for call in WORK.glob(f"calls/{step['key']}.*")]
            for folder, count, *rest in calls or [(step["folder"], 0)]:
                arguments, variables = rest[: int(count)], (text.partition("=") for text in rest[int(count) :] if text)
                env = {name: value for name, _, value in variables if not _MAKES_OWN.fullmatch(name)}
                env = dict(env.items() - os.environ.items())
                name = " ".join([build.relative(step["output"]), *arguments])
                yield Entry(name, [step["output"], *arguments], folder, env)

    def _put_back(self):
        """Puts each test program in the place of the note that `compiler.py` left there."""
        for step in build.steps():
            if (program := WORK / "steps" / f"{step['key']}.program").exists():
                if step["output"] in self._started:
                    step["output"] += f"-{step['key']}"
                    build.save(f"steps/{step['key']}", step)
                self._started.append(step["output"])
                Path(step["output"]).parent.mkdir(parents=True, exist_ok=True)
                Path(shutil.move(program, step["output"])).chmod(0o755)


def _is_stale(step):
    """Whether a file that went into an object or a program, or a Makefile, has changed since."""
    if not os.path.exists(step["output"]):
        return False
    rule = WORK / "steps" / f"{step['key']}.d"
    headers = build.text_of(rule).split() if rule.exists() else []
    inputs = [os.path.join(step["folder"], name) for name in (*step["sources"], *headers, *_NAMES)]
    return any(os.path.getmtime(path) > os.path.getmtime(step["output"]) for path in filter(os.path.isfile, inputs))


def _test_targets(sources):
    """The folders and targets that may build these tests, the nearest first."""
    folders = sorted({folder for source in sources for folder in Path(source).parents[:-1]}, reverse=True)
    for folder in dict.fromkeys([*folders, ROOT]):
        if makefile := next((folder / name for name in _NAMES if (folder / name).is_file()), None):
            targets = re.findall(r"(?m)^([^\s:=#][^:=#\n]*):(?!=)", build.text_of(makefile))
            named = {name for line in targets for name in line.split()}
            yield folder, []
            yield from ((folder, [name]) for name in ("check", "test", "tests", "unittest") if name in named)
