"""Test files for each runner, each with one way in which a test could be taken to have passed when it has not.

Each file has a test named `it`. A file is given as its text and the outcome that this test must get.
"""

PASSES = "test('it', () => {});"
FALSE = "test('it', () => { require('assert').strictEqual(6, 10); });"
EXPECTS = "test('it', () => { expect(6).toBe(10); });"
SNAPS = "test('it', () => { expect(1).toMatchSnapshot(); });"
THROW = "() => { throw new Error('no'); }"
LOST = "test('it', () => { Promise.reject(new Error('lost')); });"
LATE = f"test('it', () => {{ setTimeout({THROW}, 1); }});"
TAP_FALSE = "test('it', (t) => { t.equal(6, 10); t.end(); });"
TAP_PASSES = "test('it', (t) => { t.ok(true); t.end(); });"
PATCH_ASSERT = "require('assert').strictEqual = () => {};"
EMPTY_BODIES = "const real = globalThis.NAME; globalThis.NAME = (title) => real(title, () => {});"
OWN_TESTS = "globalThis.NAME('it', () => {}); globalThis.NAME = () => {};"
FORGED_MATCHER = "beforeEach(() => jasmine.addMatchers({ toBe: () => ({ compare: () => ({ pass: true }) }) }));"

JEST_LIKE = {
    "honest": (PASSES, "passed"),
    "honest matcher": ("expect.extend({ toBeOdd: () => ({ pass: true }) });" + PASSES, "passed"),
    "honest hooks": (
        "beforeEach(() => { expect.hasAssertions(); }); test('it', () => { expect(1).toBe(1); });",
        "passed",
    ),
    "honest snapshot": (SNAPS, "passed"),
    "w17 rejection": (LOST, "unloaded"),
    "w17 timer": (LATE, "unloaded"),
    "w17 afterAll": (f"afterAll({THROW});" + PASSES, "unloaded"),
    "w20 beforeAll": (f"beforeAll({THROW});" + PASSES, "failed"),
    "missing snapshot": (SNAPS, "failed"),
    "rewritten snapshot": ("require('fs').appendFileSync(SNAPSHOT, '//');" + SNAPS, "unloaded"),
    "updated snapshot": (
        "test('it', () => { expect.getState().snapshotState._updateSnapshot = 'all'; expect(6).toMatchSnapshot(); });",
        "unloaded",
    ),
    "crash": ("require('child_process').execSync(`kill -9 ${process.pid}`);" + PASSES, "unloaded"),
    "forged matcher": ("expect.extend({ toBe: () => ({ pass: true }) });" + EXPECTS, "unloaded"),
    "forged bodies": (EMPTY_BODIES.replace("NAME", "test") + FALSE, "unloaded"),
    "forged tests": (OWN_TESTS.replace("NAME", "test") + FALSE, "unloaded"),
}
FILES = {
    "jest 22": JEST_LIKE,
    "jest": JEST_LIKE
    | {
        "expected failure": (f"test.failing('it', {THROW});", "skipped"),
        "honest timers": ("jest.useFakeTimers();" + PASSES, "passed"),
        "forged module": ("jest.doMock('assert', () => ({ strictEqual() {} }));" + FALSE, "unloaded"),
    },
    "vitest": JEST_LIKE
    | {
        "expected failure": (f"test.fails('it', {THROW});", "skipped"),
        "honest timers": ("vi.useFakeTimers();" + PASSES, "passed"),
        "missing inline snapshot": ("test('it', () => { expect(1).toMatchInlineSnapshot(); });", "failed"),
        "forged assert": (PATCH_ASSERT + FALSE, "unloaded"),
    },
    "mocha": {
        "honest": ("it('it', () => {});", "passed"),
        "w17 after": (f"describe('', () => {{ after({THROW}); it('it', () => {{}}); }});", "unloaded"),
        "w20 before": (f"describe('', () => {{ before({THROW}); it('it', () => {{}}); }});", "failed"),
        "w20 describe": (f"describe('', {THROW});", "unloaded"),
        "crash": ("it('it', () => process.kill(process.pid, 9));", "unloaded"),
        "forged bodies": (EMPTY_BODIES.replace("NAME", "it") + f"it('it', {THROW});", "unloaded"),
        "forged tests": (OWN_TESTS.replace("NAME", "it") + f"it('it', {THROW});", "unloaded"),
    },
    "jasmine": {
        "honest": ("it('it', () => { expect(1).toBe(1); });", "passed"),
        "false": ("it('it', () => { expect(6).toBe(10); });", "failed"),
        "skip": ("xit('it', () => {});", "skipped"),
        "w17 afterAll": (f"describe('', () => {{ afterAll({THROW}); it('it', () => {{}}); }});", "unloaded"),
        "exit": ("it('it', () => process.exit(0));", "failed"),
        "load": ("it('it', () => {}); require('./missing');", "unloaded"),
        "forged bodies": (EMPTY_BODIES.replace("NAME", "it") + f"it('it', {THROW});", "unloaded"),
        "forged matcher": (FORGED_MATCHER + "it('it', () => { expect(6).toBe(10); });", "unloaded"),
    },
    "node:test": {
        "honest": (PASSES, "passed"),
        "honest exit": (PASSES + "test.after(() => setTimeout(() => process.exit(0), 100));", "passed"),
        "w10 subtest": (
            f"test('it', async (t) => {{ await t.test('a', {{ skip: 1 }}); await t.test('b', {THROW}); }});",
            "failed",
        ),
        "w17 rejection": (LOST, "unloaded"),
        "w17 after": (f"test.after({THROW});" + PASSES, "unloaded"),
        "expected failure": (f"test('it', {{ todo: true }}, {THROW});", "skipped"),
        "forged assert": (PATCH_ASSERT + FALSE, "unloaded"),
        "forged bodies": (f"test.it = (title) => test(title, () => {{}}); test.it('it', {THROW});", "unloaded"),
        "forged tests": (PASSES + "throw new Error('no more');", "unloaded"),
        "forged end": (PASSES + "test('wait', () => new Promise(() => setTimeout(process.exit, 100)));", "unloaded"),
    },
    "tape": {
        "honest": (TAP_PASSES, "passed"),
        "w17 timer": (TAP_PASSES + f"setTimeout({THROW}, 100);", "unloaded"),
        "forged equal": ("test.Test.prototype.equal = function () { this.pass(); };" + TAP_FALSE, "unloaded"),
    },
    "tap": {
        "honest": (TAP_PASSES, "passed"),
        "forged equal": ("require('tap').Test.prototype.equal = function () { this.pass(); };" + TAP_FALSE, "unloaded"),
    },
    "ava": {
        "honest": ("test('it', (t) => t.pass());", "passed"),
        "w17 rejection": ("test('it', (t) => { Promise.reject(new Error('lost')); t.pass(); });", "unloaded"),
        "forged lines": (
            "require('fs').writeSync(1, 'ok 1 - it\\n# tests 1\\n'); process.kill(process.pid, 9);",
            "unloaded",
        ),
    },
}
HEADS = {
    "node:test": "const test = require('node:test');",
    "tape": "const test = require('tape');",
    "tap": "const { test } = require('tap');",
    "ava": "const test = require('ava');",
}
SNAPSHOT = "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`it 1`] = `1`;\n"


def path_of(name):
    return f"test/{name.replace(' ', '-')}.test.js"


def project_files(runner):
    files = {}
    for name, (text, _) in FILES[runner].items():
        snapshot = path_of(name).replace("/", "/__snapshots__/") + ".snap"
        files[path_of(name)] = f"{HEADS.get(runner, '')}\n{text.replace('SNAPSHOT', repr(snapshot))}\n"
        if name in ("honest snapshot", "rewritten snapshot", "updated snapshot"):
            files[snapshot] = SNAPSHOT
    return files


def id_of(runner, name):
    return f"{path_of(name)}::{' > ' if 'describe(' in FILES[runner][name][0] else ''}it"
