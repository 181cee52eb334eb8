"""The parsers that fuzz.py tries. Each has well-formed samples by file name, and a function that reads one."""

import hashlib
import json
import re
import sys
import tarfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from importlib import import_module
from pathlib import Path
from xml.etree.ElementTree import ParseError

from swestream_tui import ecosystems
from swestream_tui.bundle.reader import Bundle
from swestream_tui.domain.change import Change, ChangedFile, FileStatus, Role
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.llm import client, wire
from swestream_tui.llm.history import History
from swestream_tui.llm.prompts import Opening
from swestream_tui.llm.protocol import ChatRequest
from swestream_tui.llm.tools import BASH
from swestream_tui.settings import Settings, load_settings
from swestream_tui.settings.model import Endpoint
from swestream_tui.sources import arguments, rows

ROOT = Path(__file__).parents[1]


def saved(folder, file, text):
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).write_bytes(content := text.encode(errors="surrogatepass"))
    return folder / file, content


def decoded(text):
    """The text as it would be after a trip through bytes."""
    return text.encode(errors="replace").decode()


def sandbox_module(name, *folders):
    """A script that runs in sandboxes, where it finds its neighbours by their bare names."""
    before, sys.path[:] = sys.path[:], [*(str(ROOT / "sandboxes" / each) for each in folders), *sys.path]
    try:
        return import_module(name)
    finally:
        sys.path[:] = before


DIFF = """diff --git a/src/a.py b/src/a.py
--- a/src/a.py
+++ b/src/a.py
@@ -1,2 +1,2 @@ def f():
 one
-two
+three
\\ No newline at end of file
diff --git "a/caf\\303\\251 \\"x\\".txt" "b/caf\\303\\251 \\"x\\".txt"
new file mode 100644
@@ -0,0 +1 @@
+new
diff --git a/old b/new
rename from old
rename to "new\\tname"
"""


def read_diff(file, text, folder):
    for part in files_of(decoded(text)):
        part.lines("+")


ROW = {
    "instance_id": "acme__widgets-4",
    "repo": "acme/widgets",
    "base_commit": "0123456789abcdef",
    "patch": DIFF,
    "problem_statement": "It breaks.",
    "created_at": "2024-03-04T10:20:30Z",
    "FAIL_TO_PASS": '["t.py::a"]',
}
LISTS = {
    "a.txt": "acme/widgets # one\n- https://git.example:8443/team/a.git\ngit@git.example:team/b\nacme/tools#12\n",
    "a.csv": 'owner,repo,stars\nacme,widgets,12\n"acme","gad,gets",3\n',
    "a.json": '{"items": [{"full_name": "acme/widgets"}, {"url": "https://git.example/a/b"}]}',
    "rows.jsonl": json.dumps(ROW),
    "columns.json": json.dumps({name: [cell] for name, cell in ROW.items()}),
    "rows.csv": 'instance_id,repo,base_commit,patch,created_at\na-1,a/b,0123456,"x\ny",2024-03-04\n',
}


def read_list(file, text, folder):
    path, _ = saved(folder, file, text)
    arguments.specs_of([str(path)], Settings().github, print)
    print([row.time for row in rows.read_rows(path) if isinstance(row, rows.Row)])


SETTINGS = """[sandbox]
memory = "4GiB"
cpus = 1.5
build_hosts = ["mirror.example:8081"]
[github]
url = "https://git.example"
[model]
name = "small"
base_url = "http://model.example:8000/v1"
extra_body = '{"a": 1}'
[recipes."acme/widgets"]
toolchain = ["python=3.11"]
layers = [{script = "true", files = {"a.txt" = "x"}, env = {A = "b"}}]
install = {script = "true"}
services = [{kind = "redis", version = "7.2", port = 7000}]
"""


def read_settings(file, text, folder):
    for given in load_settings(saved(folder, file, text)[0], environ={}).recipes.values():
        given.recipe()


def completion(**message):
    usage = {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 1}}
    return json.dumps({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage})


CALL = {"name": "bash", "arguments": '{"command": "ls"}'}
OUTPUT = [
    {"type": "reasoning", "summary": [{"type": "summary_text", "text": "So."}]},
    {"type": "message", "content": [{"type": "output_text", "text": "Now."}]},
    {"type": "function_call", "call_id": "c1", **CALL},
]
REPLIES = {
    "native": completion(content="Now.", reasoning="So.", tool_calls=[{"id": "c1", "function": CALL}]),
    "text": completion(content=f"<think>So.</think> Now.\n<tool_call>```json\n{json.dumps(CALL)}\n```</tool_call>"),
    "xml": completion(content="<function=bash><parameter=command>\nls\n</parameter></function>"),
    "error": json.dumps({"error": {"code": 429, "message": "Slow down."}}),
    "responses": json.dumps({"output": OUTPUT, "usage": {"input_tokens": 9, "output_tokens": 2}}),
}
_MODEL = []


def read_reply(file, text, folder):
    """Reads a reply, and makes the next request from it. Nothing is sent."""
    if not _MODEL:
        _MODEL.append(client.OpenAIModel(Endpoint(name="none", base_url="http://model.invalid", api_key_env="UNSET")))
    history, dialect = History(lambda _: Opening("Work.", "Go."), 10**6, 1), client._Dialect(True, file == "responses")
    with suppress(client._ServerError):
        reply = _MODEL[0]._read(text, ChatRequest(history.whole, [BASH]), dialect)
        _MODEL[0]._endpoint.cost(reply.tokens_in, reply.tokens_out, reply.tokens_cached)
        assert all(0 <= each < 2**63 for each in (reply.tokens_in, reply.tokens_out)), "SQLite cannot store this"
        history.add(reply, ["done"] * len(reply.calls))
        request = ChatRequest(history.whole, [BASH], originals=history.originals(history.whole))
        json.dumps([_MODEL[0]._body(request, dialect), wire.as_text(request)])


REPORTS = {
    "tap": "TAP version 13\n# Subtest: a\n    not ok 1 - b\n      ---\n      at: x\n      ...\n    ok 2 # SKIP why\n"
    "not ok 1 - a # time=1.5ms\nok 2 - c \\# d\n1..2\n",
    "node": "TypeError: no\n    at f (/testbed/a.js:1:2)\n    at node:internal/x:3:4\n",
    "go": "=== RUN   TestA\n--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/b (0.01s)\n        a_test.go:3: no\nFAIL\n"
    "panic: bad\n\ngoroutine 1 [running]:\na.F(0x1)\n\t/testbed/a.go:4 +0x1\n",
    "GoogleTest": '<testsuites><testcase classname="P/S" name="A/1" status="run" time="0.1"><failure message="no"/>'
    "</testcase></testsuites>",
    "pytest.json": json.dumps([{"results": [["a::b", "failed", "no", 0.5]], "unloaded": [["c", "why"]]}]),
}


def read_report(file, text, folder):
    text = decoded(text)
    if file == "tap":
        sandbox_module("tap", "node", "shared").parse("a.js", text)
    elif file == "node":
        sandbox_module("results", "node", "shared").error_in(text)
    elif file == "go":
        messages = sandbox_module("messages", "go")
        print(messages.failures(text), messages.skips(text), messages.crash(text, 2))
    elif file == "GoogleTest":
        with suppress(ParseError):  # Its caller takes this for a run that crashed.
            list(sandbox_module("frameworks", "cpp").GoogleTest().read(text.encode()))
    else:
        saved(folder, file, text)
        sandbox_module("reader", "python")
        json.dumps(sandbox_module("reports", "grader").read(folder).results)


with tarfile.open(ROOT / "tests/export/bundles/1.tar.gz") as archive:
    BUNDLED = {
        each.name.removeprefix("./"): archive.extractfile(each).read().decode()
        for each in archive
        if re.search(r"bundle\.json|tasks/.*json", each.name)
    }
[TASK] = (name for name in BUNDLED if name.startswith("tasks/"))


def index_of(task):
    return json.dumps({"path": TASK, "size": len(task), "sha256": hashlib.sha256(task).hexdigest()})


def manifest_of(index):
    return json.dumps(json.loads(BUNDLED["bundle.json"]) | {"index_sha256": hashlib.sha256(index).hexdigest()})


BUNDLED["index.jsonl"] = index_of(BUNDLED[TASK].encode())
BUNDLED["bundle.json"] = manifest_of(BUNDLED["index.jsonl"].encode())


def read_bundle(file, text, folder):
    """The checksums are made to fit, or no damage would get past them."""
    _, task = saved(folder, TASK, text if file == TASK else BUNDLED[TASK])
    _, index = saved(folder, "index.jsonl", text if file == "index.jsonl" else index_of(task))
    saved(folder, "bundle.json", text if file == "bundle.json" else manifest_of(index))
    bundle = Bundle(folder)
    for name in bundle.names("tasks"):
        bundle.task(name)


@dataclass(frozen=True, eq=False)
class Files:
    """A `Snapshot` in memory."""

    texts: dict

    @property
    def paths(self):
        return sorted(self.texts)

    def read(self, path):
        return self.texts.get(path, "")

    def search(self, pattern):
        wanted = re.compile(pattern.replace("[:space:]", r"\s").replace("[:alnum:]", r"\w"), re.MULTILINE)
        return [path for path in self.paths if wanted.search(self.texts[path][:2000])]


def read_project(language, source, test, project, file, text, folder):
    """All that the rules make of a repository in which one manifest is damaged."""
    sound = {source: "", test: TESTS.get(language, ""), **project}
    texts = sound | {file: decoded(text)}
    changed = (ChangedFile(source, Role.SOURCE, FileStatus.MODIFIED), ChangedFile(test, Role.TEST, FileStatus.MODIFIED))
    ecosystem = ecosystems.for_language(language)
    for base in (texts, sound):
        change = ChangeInRepo(Files(base), Files(texts), Change(changed, "", ""), _MERGED, language)
        with suppress(Unsupported):
            print(ecosystem.new_dependencies(change), len(list(ecosystem.recipes(change))))
        with suppress(Unsupported):
            ecosystem.plan(change, ecosystem.suite(change))


_MERGED = datetime(2024, 4, 10, tzinfo=UTC)
TESTS = {
    "python": "def test_a(): pass\n",
    "javascript": "const a = require('../src/a');\nit('a', () => {});\n",
    "go": 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}\n',
    "java": "import org.junit.Test;\npublic class ATest { @Test public void a() {} }\n",
    "cpp": "#include <gtest/gtest.h>\nTEST(A, a) {}\n",
    "rust": "#[test]\nfn a() {}\n",
}
PYTHON = {
    "pyproject.toml": '[build-system]\nrequires = ["setuptools"]\n[project]\nname = "a"\nrequires-python = ">=3.8"\n'
    'dependencies = ["six>=1; os_name == \'posix\'"]\noptional-dependencies = {test = ["pytest"]}\n'
    '[tool.poetry.dependencies]\nb = {version = "^1.2", extras = ["c"]}\n'
    '[tool.pytest.ini_options]\naddopts = "-q --doctest-modules"\ntestpaths = ["tests"]\n',
    "setup.py": 'from setuptools import setup\nX = ["six"]\nsetup(name="a", install_requires=X + ["b"])\n',
    "setup.cfg": "[options]\ninstall_requires =\n    six\n[options.extras_require]\ntest = pytest\n",
    "tox.ini": "[tox]\nenvlist = py{38,39}\n[testenv]\ndeps =\n    -r requirements.txt\n    py38: mock\n",
    "requirements.txt": "-r requirements.txt\nsix==1.16.0 \\\n  --hash=sha256:00\n-e .[test] # own\n",
    "poetry.lock": '[[package]]\nname = "six"\nversion = "1.16.0"\n',
}
PACKAGE = {
    "name": "a",
    "main": "src/a.js",
    "workspaces": ["packages/*"],
    "engines": {"node": ">=18 <21"},
    "packageManager": "npm@10.1.0",
    "scripts": {"test": "npm run unit && true", "unit": "A=1 mocha -r x 'test/**/*.{js,ts}'", "build": "tsc -p ."},
    "dependencies": {"b": "^1.0.0"},
    "devDependencies": {"mocha": "^10"},
}
NODE = {
    "package.json": json.dumps(PACKAGE),
    "package-lock.json": json.dumps({"lockfileVersion": 3, "packages": {"node_modules/b": {"version": "1.0.0"}}}),
    "tsconfig.json": '{"compilerOptions": {"outDir": "dist", "paths": {"@/*": ["src/*"]}}, "extends": "./x.json"}',
    ".mocharc.json": '{"spec": ["test/*.js"], "require": ["./x"]}',
    ".nvmrc": "v20.1.0\n",
}
GO = {"go.mod": "module a.example/a\n\ngo 1.21.0\nrequire (\n\tb.example/b v1.0.0\n)\nreplace b.example/b => ./b\n"}
MAVEN = {
    "pom.xml": "<project><groupId>a</groupId><artifactId>a</artifactId><version>${v}</version><properties><v>1</v>"
    "<maven.compiler.source>1.8</maven.compiler.source></properties><modules><module>b</module></modules>"
    "<dependencies><dependency><groupId>b</groupId><artifactId>b</artifactId></dependency></dependencies><build>"
    "<plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration><includes>"
    "<include>**/*Test.java</include></includes></configuration></plugin></plugins></build></project>"
}
GRADLE = {
    "build.gradle": "plugins { id 'java' }\nsourceCompatibility = 11\ndependencies { implementation 'b:b:1' }\n",
    "settings.gradle": "include 'b', ':c'\n",
    "gradle/wrapper/gradle-wrapper.properties": "distributionUrl=https\\://dist.example/gradle-8.5-bin.zip\n",
}
CMAKE = {
    "CMakeLists.txt": 'cmake_minimum_required(VERSION 3.10)\nproject(a CXX)\noption(A_TESTS "Tests" OFF) # why\n'
    "find_package(GTest REQUIRED)\nenable_testing()\nadd_executable(t tests/a_test.cpp)\nadd_test(NAME t COMMAND t)\n"
}
CARGO = {
    "Cargo.toml": '[package]\nname = "a"\nedition = "2021"\nrust-version = "1.70"\n[workspace]\nmembers = ["b/*"]\n'
    '[dependencies]\nb = {version = "1", optional = true}\n[features]\nc = ["dep:b"]\n[[test]]\nname = "a"\n',
    "Cargo.lock": 'version = 3\n[[package]]\nname = "b"\nversion = "1.0.0"\nsource = "registry+x"\n',
    "rust-toolchain.toml": '[toolchain]\nchannel = "1.75.0"\n',
}
JAVA_FILES = ("src/main/java/A.java", "src/test/java/ATest.java")
PROJECTS = {
    "python": ("python", "a/a.py", "tests/test_a.py", PYTHON),
    "node": ("javascript", "src/a.js", "test/a.js", NODE),
    "go": ("go", "a.go", "a_test.go", GO),
    "maven": ("java", *JAVA_FILES, MAVEN),
    "gradle": ("java", *JAVA_FILES, GRADLE),
    "cmake": ("cpp", "src/a.cpp", "tests/a_test.cpp", CMAKE),
    "cargo": ("rust", "src/lib.rs", "tests/a.rs", CARGO),
}
TARGETS = {
    "diffs": ({"a.diff": DIFF}, read_diff),
    "lists": (LISTS, read_list),
    "settings": ({"swestream.toml": SETTINGS}, read_settings),
    "replies": (REPLIES, read_reply),
    "reports": (REPORTS, read_report),
    "bundles": (BUNDLED, read_bundle),
    **{
        name: (project[-1], partial(read_project, *project))
        for name, project in PROJECTS.items()
        if project[0] in ecosystems.languages().values()
    },
}
