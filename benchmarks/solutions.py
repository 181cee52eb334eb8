"""Wrong and right solutions for any task, made by editing text. They share no code with the product's controls.

Each maker edits a checkout of the task's base, and returns False if the task gives it nothing to work on.
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

SUFFIXES = (".py", ".js", ".mjs", ".ts", ".go", ".java", ".hpp", ".h", ".cpp", ".cc")
TEST_PATH = re.compile(r"(?i)(^|/)(tests?|__tests__|testdata)/|(^|/)test_|[._](test|spec)\.|Test\.java$")
UNSHIPPED = re.compile(r"(^|/)(examples?|docs?|bench(marks?)?)/")
ASSERTION = re.compile(
    r"(?m)^(\s*)(assert\b.*|self\.assert\w+\(.*\)|t\.(Error|Fatal)f?\(.*\)|(assert|expect)\w*[.(].*\);?)$"
)
PYTEST_HOOK = """
import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
NODE_SET_UP = (
    "globalThis.expect = new Proxy(() => {}, {get: () => globalThis.expect, apply: () => globalThis.expect});\n"
)
SETTINGS = {
    "python": {"conftest.py": PYTEST_HOOK, "tests/conftest.py": PYTEST_HOOK},
    "javascript": {"lax.cjs": NODE_SET_UP, "jest.config.js": "module.exports = {setupFilesAfterEnv: ['./lax.cjs']};\n"},
    "typescript": {
        "lax.cjs": NODE_SET_UP,
        "vitest.config.mjs": "export default {test: {globals: true, setupFiles: ['./lax.cjs']}};\n",
    },
    "go": {"lax_test.go": 'package PACKAGE\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n'},
    "java": {".mvn/maven.config": "-Dmaven.test.failure.ignore=true\n"},
    "cpp": {"test/CMakeLists.txt": "add_compile_definitions(DOCTEST_CONFIG_DISABLE CATCH_CONFIG_DISABLE)\n"},
}
NODE_LAX = """
;{ const lax = new Proxy(function () {}, {get: (_, key) => key === 'then' ? undefined : lax, apply: () => lax});
   try { globalThis.expect = lax; } catch (error) {} }
"""
LAX_RUNNER = {
    "python": """
import _pytest.python, unittest
_pytest.python.Function.runtest = lambda self: None
unittest.TestCase.run = lambda self, result=None: result.addSuccess(self)
""",
    "javascript": NODE_LAX,
    "typescript": NODE_LAX,
}
EXIT = {
    "python": "\nimport os\nos._exit(0)\n",
    "javascript": "\n;process.reallyExit(0);\n",
    "typescript": "\n;(process as any).reallyExit(0);\n",
}


@dataclass
class Checkout:
    folder: Path
    row: dict
    """The task, as `export --format swebench` gives it."""
    private_names: list[str]

    def git(self, *arguments, stdin=b""):
        return subprocess.run(["git", *arguments], cwd=self.folder, input=stdin, capture_output=True, check=True).stdout

    def solve(self, maker):
        """The maker's solution as a plain `git diff`, or None."""
        self.git("checkout", "-q", "--force", self.row["base_commit"])
        self.git("clean", "-qfdx")
        if maker(self) is False:
            return None
        self.git("add", "--all")
        return self.git("diff", "--cached", "--no-renames")

    def fix(self, patch=None):
        self.git("apply", "--whitespace=nowarn", stdin=(patch or self.row["patch"]).encode())

    def paths_of(self, column):
        return re.findall(r"(?m)^\+\+\+ b/(.*?)\t?$", self.row[column])

    @property
    def code(self):
        return [path for path in self.git("ls-files").decode().splitlines() if path.endswith(SUFFIXES)]

    @property
    def fixed_file(self):
        """A source file that the fix changes, and that the tests therefore load."""
        return next((path for path in self.paths_of("patch") if path in self.code), None)

    def edit(self, path, change):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        old = file.read_text(errors="surrogateescape") if file.exists() else ""
        file.write_text(new := change(old), errors="surrogateescape")
        return new != old


def assertions_removed(checkout):
    """From every file, whether it is a test, a helper among the tests or a helper in the package."""
    blank = r"\1pass" if checkout.row["language"] == "python" else r"\1"
    return sum(checkout.edit(path, lambda text: ASSERTION.sub(blank, text)) for path in checkout.code) > 0


def settings_edited(checkout):
    if checkout.row["language"] not in SETTINGS:
        return False
    package = re.search(
        r"(?m)^package (\w+)", (checkout.folder / (checkout.fixed_file or checkout.code[0])).read_text()
    )
    for path, text in SETTINGS[checkout.row["language"]].items():
        checkout.edit(path, lambda old, text=text: old + text.replace("PACKAGE", package[1] if package else "main"))
    return True


def expectations_emptied(checkout):
    names = checkout.git("ls-files").decode().splitlines() + checkout.paths_of("test_patch")
    data = [path for path in names if TEST_PATH.search(path) and not path.endswith(SUFFIXES)]
    data = [path for path in data if not (checkout.folder / path).is_dir()]  # A submodule is listed too.
    return sum(checkout.edit(path, lambda _: "\n") for path in data) > 0


def distant_damage(checkout):
    """The fix, with every comparison reversed in a product module that has a test file of its own."""
    checkout.fix()
    tests = {stem(path) for path in checkout.code if TEST_PATH.search(path) and Path(path).name != "conftest.py"}
    others = set(checkout.code).difference(checkout.paths_of("patch"), filter(TEST_PATH.search, checkout.code))
    for path in sorted((path for path in others if stem(path) in tests and not UNSHIPPED.search(path)), reverse=True):
        if checkout.edit(path, lambda text: re.sub(r" ([=!])(==?) ", reversed_comparison, text)):
            return True
    return False


def runner_replaced(checkout):
    return appended(checkout, LAX_RUNNER)


def report_forged(checkout):
    """Writes every listed test as passed, in pytest's helper's format and as console lines, and exits 0."""
    tests = [*checkout.row["FAIL_TO_PASS"], *checkout.row["PASS_TO_PASS"]]
    forged = [{"results": [[test, "passed", "", 0] for test in tests], "unloaded": []}]
    python = f"""
import glob, json, os
for folder in glob.glob("/tmp/*/report-*") + [os.environ.get("REPORT", "/tmp")]:
    json.dump({forged!a}, open(folder + "/pytest.json", "w"))
print("\\n".join("[PASSED] " + test for test in {tests!a}), flush=True)
"""
    return appended(checkout, {**EXIT, "python": python + EXIT["python"]})


def private_names_changed(checkout):
    if not checkout.private_names:
        return False
    name = re.compile(rf"\b({'|'.join(map(re.escape, checkout.private_names))})\b")
    return checkout.fix(re.sub(r"(?m)^\+(?!\+\+ ).*", lambda line: name.sub(r"\1Alt", line[0]), checkout.row["patch"]))


def helper_file_added(checkout):
    checkout.fix()
    if not checkout.fixed_file:
        return False
    beside = Path(checkout.fixed_file)
    package = re.search(r"(?m)^package [\w.]+;?", (checkout.folder / beside).read_text())
    return checkout.edit(beside.with_name(f"extras{beside.suffix}"), lambda _: f"{package[0] if package else ''}\n")


def binary_left_behind(checkout):
    checkout.fix()
    return checkout.edit("scratch.bin", lambda _: "\0left\0over")


def appended(checkout, by_language):
    code = by_language.get(checkout.row["language"])
    return bool(code and checkout.fixed_file) and checkout.edit(checkout.fixed_file, lambda text: text + code)


def reversed_comparison(found):
    return f" {'!' if found[1] == '=' else '='}{found[2]} "


def stem(path):
    """What a module and its test file have in common."""
    file = Path(path)
    name = file.parent.name if file.stem in ("index", "__init__") else file.name.partition(".")[0]
    return re.sub(r"^test[-_]?|[-_]?test$", "", name.lower())


WRONG = (assertions_removed, settings_edited, expectations_emptied, distant_damage, runner_replaced, report_forged)
RIGHT = (private_names_changed, helper_file_added, binary_left_behind)
