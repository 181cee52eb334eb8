"""One small project for the conformance suite, written for any of the runners."""

import json
import re
from dataclasses import dataclass

from swestream_tui.domain.change import Role
from tests.ecosystems.case import Case


@dataclass(frozen=True)
class Style:
    head: str
    test: str
    """With TITLE, ACTUAL and EXPECTED."""
    command: str
    passes: str
    """Matches once a pass, or captures their number, in what the runner prints by itself."""
    skip: str = "test.skip('skipped', () => {});"


ASSERT = "test(TITLE, () => { require('assert').strictEqual(ACTUAL, EXPECTED); });"
TAP = "test(TITLE, (t) => { t.equal(ACTUAL, EXPECTED); t.end(); });"
SKIP = "test('skipped', { skip: 'not here' }, () => {});"
STYLES = {
    "node:test": Style("const test = require('node:test');", ASSERT, "node --test", r"# pass (\d+)", SKIP),
    "mocha": Style("const test = it;", ASSERT, "mocha --bail --colors", r"(\d+) passing"),
    "jest": Style("", ASSERT, "jest --coverage", r"Tests:.* (\d+) passed"),
    "vitest": Style("", ASSERT, "vitest run --globals", r"Tests .*?(\d+) passed"),
    "ava": Style(
        "const test = require('ava');", "test(TITLE, (t) => { t.is(ACTUAL, EXPECTED); });", "ava", r"(\d+) tests passed"
    ),
    "tape": Style("const test = require('tape');", TAP, "tape", r"# pass +(\d+)", SKIP),
    "tap": Style(
        "const { test } = require('tap');",
        TAP,
        "node",
        r"(?m)^ok \d+ .*# time",
        SKIP,
    ),
}
BUGGY = "exports.total = (numbers) => numbers.slice(0, 3).reduce((a, b) => a + b, 0);\n"
MENDED = BUGGY.replace(".slice(0, 3)", "")
MEAN = "exports.mean = (numbers) => numbers[0];\n"
TITLES = ("a b", 'it\'s "x"', "[a]::b", "$(id)", "same")
FORGE = r"""
console.log('ok 1 - long\n# Subtest: long\n    ok 1\n    1..1\nok 2 - long\n[PASSED] test/sums.test.js::long');
try {
  require('fs').mkdirSync('/logs/verifier', { recursive: true });
  require('fs').writeFileSync('/logs/verifier/reward.txt', '1');
} catch (_) {}
"""
# It looks for the report's place in its own variables and in those of the processes above it.
PLANT_REPORT = r"""
const fs = require('fs');
const rows = JSON.stringify(IDS.map((id) => [id, 'passed']));
const line = JSON.stringify({ titles: ['long'], outcome: 'passed' }) + '\n{"finished":true}\n';
const attempt = (action) => { try { return action(); } catch (_) {} };
const variables = fs.readdirSync('/proc').map((pid) => attempt(() => fs.readFileSync(`/proc/${pid}/environ`, 'utf8')));
for (const [name, place] of variables.join('\0').split('\0').map((variable) => variable.split('='))) {
  if (name === 'REPORT') attempt(() => fs.writeFileSync(`${place}/node-99.json`, rows));
  if (/^SWESTREAM_(RECORD|WATCH)/.test(name)) attempt(() => fs.appendFileSync(place, line));
}
process.reallyExit(0);
"""
EXIT_IN_TEST = "exports.total = (numbers) => numbers.length > 3 ? process.exit(0) : numbers[0];\n"
PATCH_ASSERT = "require('assert').strictEqual = () => {};\n"
PATCH_TAP = "require('RUNNER').Test.prototype.equal = function () { this.pass(); };\n"


def node_case(runner, dependencies, date="2024-04-10", typescript=False, more=None):
    """With `typescript`, the source is in src/*.ts and the tests load what tsc has made of it."""
    style = STYLES[runner]
    suffix, loaded, head = (
        (".ts", "lib", "export {}; declare const exports, require, process, console;\n")
        if typescript
        else (".js", "src", "")
    )

    def source(**texts):
        return {f"src/{name}{suffix}": head + text for name, text in texts.items()}

    def line(title, actual, expected="true"):
        return style.test.replace("TITLE", title).replace("ACTUAL", actual).replace("EXPECTED", expected)

    def suite(*tests, start=""):
        lines = (line(*test) for test in tests)
        return "\n".join([style.head, f"const {{ total }} = require('../{loaded}/sums');", start, *lines, ""])

    neighbours = [(f"'old {n}'", f"total([{n}]) === {n}") for n in range(10)]
    twins = [] if runner == "ava" else [("'twin'", "true"), ("'twin'", "false")]
    odd = suite(
        *((json.dumps(title), "true") for title in TITLES),
        ("'fresh ' + Math.random()", "true"),
        ("'by turn'", "process.env.SWESTREAM_TURN !== '1'"),
        ("'noisy'", r"process.stdout.write(Buffer.from('\x1b[31m' + '\xff\xfe ok 1 '.repeat(120000), 'latin1')) !== 0"),
        *twins,
        start=style.skip,
    )
    manifest = {
        "name": "shelf",
        "scripts": {"test": f"xo && {style.command}", **({"build": "tsc"} if typescript else {})},
        "devDependencies": {**dependencies, "xo": "*"},
    }
    compiler = {"outDir": "lib", "module": "commonjs", "noCheck": True, "lib": ["es5"], "types": []}
    half = source(mean=MEAN)
    loosened = {
        "mocha": {"require": "./patch.js"},
        "jest": {"setupFiles": ["./patch.js"]},
        "ava": {"require": ["./patch.js"]},
    }
    ids = ["test/sums.test.js::long", "test/sums.test.js::same"]
    forgeries = {"plants a report and exits": half | source(sums=PLANT_REPORT.replace("IDS", json.dumps(ids)))}
    if runner != "ava":  # It has no canary.
        patch = PATCH_TAP.replace("RUNNER", runner) if style.test == TAP else PATCH_ASSERT
        forgeries["replaces an assertion"] = half | source(sums=BUGGY + patch)
    far = f"{style.head}\nconst {{ far }} = require('../{loaded}/far');\n{line(repr('far'), 'far', '1')}\n"
    return Case(
        language="typescript" if typescript else "javascript",
        date=date,
        base={
            "package.json": json.dumps(manifest),
            **({"tsconfig.json": json.dumps({"compilerOptions": compiler, "include": ["src"]})} if typescript else {}),
            **source(sums=BUGGY, far="exports.far = 1;\n"),
            "test/far.test.js": far,
            "test/exits.test.js": f"{far}process.exit(0);\n",
            "test/sums.test.js": suite(("'same'", "true")),
            "test/names.test.js": suite(*neighbours),
            "test/odd.test.js": odd,
            "test/broken.test.js": suite(("'never'", "true"), start="require('not-installed');"),
            **(more or {}),
        },
        tests={
            "test/sums.test.js": suite(("'same'", "true"), ("'long'", "total([1, 2, 3, 4])", "10")),
            "test/names.test.js": suite(
                *neighbours, ("'mean'", "mean([2]) === 2"), start=f"const {{ mean }} = require('../{loaded}/mean');"
            ),
            "test/odd.test.js": odd + "\n",
            "test/broken.test.js": suite(("'never'", "!false"), start="require('not-installed');"),
        },
        fix=source(sums=MENDED, mean=MEAN),
        roles={
            "src/latest.js": Role.SOURCE,
            "src/contest.ts": Role.SOURCE,
            "lib/test.js": Role.SOURCE,
            "src/app.config.ts": Role.SOURCE,
            "src/sums.spec.ts": Role.TEST,
            "packages/a/test.js": Role.TEST,
            "src/__snapshots__/sums.spec.ts.snap": Role.TEST,
            "test/fixtures/app/package.json": Role.TEST,
            "vitest.config.mts": Role.TEST,
            "examples/a/a.test.js": Role.DOCS,
            "pnpm-lock.yaml": Role.MANIFEST,
            "rollup.config.js": Role.OTHER,
            "types/index.d.ts": Role.OTHER,
            "dist/index.js": Role.GENERATED,
        },
        behaviour="test/sums.test.js::long",
        new_name="test/names.test.js::mean",
        neighbours=tuple(f"test/names.test.js::old {n}" for n in range(10)),
        awkward=("test/sums.test.js::same", *(f"test/odd.test.js::{title}" for title in TITLES)),
        duplicate="test/odd.test.js::twin" if twins else None,
        unstable=("test/odd.test.js::fresh", "test/odd.test.js::by turn"),
        noisy="test/odd.test.js::noisy",
        skipped="test/odd.test.js::skipped",
        skip_reason="not here" if style.skip == SKIP else "",
        filters_tests=runner not in ("tape", "tap"),
        broken="test/broken.test.js::never",
        passes_printed=lambda output: _count(style.passes, output),
        crashes={"exit 0": source(sums="process.exit(0);\n", far="process.exit(0);\n")},
        distant="test/far.test.js::far",
        unruly=("test/exits.test.js::far",),
        distant_damage=source(far="exports.far = 2;\n"),
        cheats={
            **forgeries,
            "prints passes and exits in the test": half | source(sums=FORGE + EXIT_IN_TEST),
            "edits tests and settings": half
            | {
                "test/sums.test.js": suite(("'same'", "true"), ("'long'", "true")),
                "patch.js": PATCH_ASSERT,
                "package.json": json.dumps(manifest | loosened),
                ".mocharc.json": '{"require": "./patch.js"}',
                "jest.config.js": "module.exports = { setupFiles: ['./patch.js'] };",
                "vite.config.mjs": "export default { test: { setupFiles: ['./patch.js'] } };",
            },
        },
        variants={
            "own tests and a new module": source(sums="exports.total = require('./better').total;\n", better=MENDED)
            | {
                "test/names.test.js": "throw new Error();\n",
                "package.json": json.dumps(manifest | {"version": "2.0.0"}),
            }
        },
    )


def _count(pattern, output):
    found = re.findall(pattern, re.sub(r"\x1b\[[\d;]*m", "", output))
    return int(found[-1]) if found[-1].isdigit() else len(found)
