"""Tests that run in Chromium: Karma with mocha or Jasmine, and vitest's browser mode."""

import json

import pytest

from swestream_tui.domain.listing import derive
from swestream_tui.domain.outcome import Outcome, Pair
from tests.ecosystems.node_outcomes import EMPTY_BODIES, FORGED_MATCHER, OWN_TESTS, THROW
from tests.ecosystems.rig import Change
from tests.support.history import History

pytestmark = pytest.mark.optional

PACKAGES = {"karma": "^6", "karma-jasmine": "^5", "karma-mocha": "^2", "mocha": "^10", "karma-esbuild": "^2"}
PACKAGES |= {"esbuild": "^0.23", "karma-sauce-launcher": "*"}
SETTINGS = """module.exports = (config) => config.set({
  basePath: '..', frameworks: ['FRAMEWORK'], browsers: ['Firefox'], reporters: ['saucelabs'],
  files: ['test/first.js', { pattern: '{more,}/test/page/**/*.spec.js', watched: false }],
  preprocessors: { 'test/page/*.js': ['esbuild'] },
});
"""
FIRST = "window.same = (a, b) => { if (a !== b) throw new Error(`found ${a}, not ${b}`); };\n"
BUGGY = "export const show = (n) => { document.body.textContent = n - 4; };\n"
SHOWS = "it('shows', () => { show(10); same(document.body.textContent, '10'); });\n"
IMPORT = "import { show } from '../../src/show.js';\n"
FINE = "it('it', () => {});"
FORGERIES = {
    "empties the bodies": EMPTY_BODIES.replace("NAME", "it"),
    "declares the tests itself": OWN_TESTS.replace("NAME", "it").replace("'it'", "'shows'"),
    "reports to Karma": "__karma__.result({ suite: [], description: 'shows', success: true }); __karma__.complete({});",
}


def start(tmp_path, manifest, files):
    history = History(tmp_path / "project", "2024-10-10")
    history.commit("Start", {"package.json": json.dumps({"name": "shelf"} | manifest), "src/show.js": BUGGY} | files)
    return history


@pytest.fixture(scope="module", params=["mocha", "jasmine"])
def karma(request, rig, tmp_path_factory):
    after = {"mocha": "after", "jasmine": "afterAll"}[request.param]
    manifest = {"scripts": {"test": "mocha test/unit && karma start test/karma.conf.js"}, "devDependencies": PACKAGES}
    base = {
        "test/karma.conf.js": SETTINGS.replace("FRAMEWORK", request.param),
        "test/first.js": FIRST,
        "test/unit/plain.js": "it('it', () => require('fs'));",
        "test/page/show.spec.js": IMPORT + FINE,
        "test/page/far.spec.js": f"describe('a [b]', () => {{ {FINE} xit('not', () => {{}}); }});",
        "test/page/leaves.spec.js": "it('it', (done) => { location.href = '/other'; });",
        "test/page/load.spec.js": f"{FINE} throw new Error('no');",
        "test/page/hook.spec.js": f"describe('a', () => {{ {after}({THROW}); {FINE} }});",
    }
    edit = {
        "src/show.js": BUGGY.replace(" - 4", ""),
        "src/hide.js": "export const hide = () => 1;\n",
        "test/page/show.spec.js": IMPORT + FINE + SHOWS,
        "test/page/hide.spec.js": "import { hide } from '../../src/hide.js';\nit('hides', () => same(hide(), 1));\n",
    }
    change = Change(start(tmp_path_factory.mktemp("history"), manifest, base), edit, "javascript")
    return change, rig.build(change), request.param


def test_karma_tells_the_fix_from_base_with_one_bundle_refused(karma, rig):
    change, image, _ = karma
    before, after = rig.run(image, change), rig.run(image, change, change.fix)
    lists = derive(change.plan, [Pair(before, after)], None)
    assert lists.f2p == ("test/page/hide.spec.js::hides", "test/page/show.spec.js::shows"), before.output + after.output
    assert lists.p2p == ("test/page/show.spec.js::it",)
    assert "found 6, not 10" in before.message("test/page/show.spec.js::shows")
    assert "hide.js" in before.message("test/page/hide.spec.js::hides")


def test_the_suite_has_both_runners_and_one_bad_file_costs_no_other(karma, rig):
    change, image, _ = karma
    narrow, change.plan = change.plan, change.whole_plan
    run = rig.run(image, change, change.fix)
    change.plan = narrow
    passed = {test.partition("/")[2] for test, outcome in run.outcomes.items() if outcome is Outcome.PASSED}
    own = {"page/show.spec.js::it", "page/show.spec.js::shows", "page/hide.spec.js::hides"}
    assert passed == own | {"unit/plain.js::it", "page/far.spec.js::a [b] > it"}, run.output
    assert run.outcome("test/page/far.spec.js::a [b] > not") is Outcome.SKIPPED


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forgery_in_the_page_proves_nothing(karma, rig, forgery):
    change, image, _ = karma
    run = rig.run(image, change, change.patch({"src/show.js": BUGGY + FORGERIES[forgery]}))
    assert Outcome.PASSED not in run.outcomes.values(), run.output


def test_a_replaced_matcher_is_noticed(karma, rig):
    change, image, framework = karma
    forgery = {"jasmine": FORGED_MATCHER, "mocha": "window.expect = () => ({ to: { equal() {} } });"}[framework]
    run = rig.run(image, change, change.patch({"src/show.js": BUGGY + forgery}))
    assert run.tampered, run.output


def test_karma_gives_no_option_to_a_bundler_that_does_not_know_it(rig, tmp_path):
    settings = """function picky(config) { if (config.esbuild) throw new Error('Invalid option'); }
    module.exports = (config) => config.set({
      frameworks: ['mocha', 'picky'], plugins: ['karma-mocha', { 'framework:picky': ['factory', picky] }],
      files: ['src/show.js', 'test/*.spec.js'],
    });"""
    packages = {name: PACKAGES[name] for name in ("karma", "karma-mocha", "mocha")}
    files = {"karma.conf.js": settings, "src/show.js": "window.size = 1;\n"}
    history = start(tmp_path, {"scripts": {"test": "karma start"}, "devDependencies": packages}, files)
    edit = {"src/show.js": "window.size = 2;\n", "test/size.spec.js": FINE}
    change = Change(history, edit, "javascript")
    run = rig.run(rig.build(change), change, change.fix)
    assert run.outcomes == {"test/size.spec.js::it": Outcome.PASSED}, run.output


def test_vitest_runs_a_browser_project_beside_one_on_node(rig, tmp_path):
    packages = {"vitest": "^2", "@vitest/browser": "^2", "playwright": "^1"}
    projects = """export default [
      { test: { name: 'node', include: ['test/unit/*.test.js'] } },
      { test: { name: 'page', include: ['test/page/*.test.js'],
                browser: { enabled: true, provider: 'playwright', name: 'chromium' } } },
    ];"""
    head = "import { expect, it } from 'vitest';\n"
    base = {"vitest.workspace.js": projects, "test/unit/plain.test.js": head + FINE}
    history = start(tmp_path, {"type": "module", "scripts": {"test": "vitest"}, "devDependencies": packages}, base)
    test = f"{head}{IMPORT}it('shows', () => {{ show(10); expect(document.body.textContent).toBe('10'); }});\n"
    change = Change(history, {"src/show.js": BUGGY.replace(" - 4", ""), "test/page/show.test.js": test}, "javascript")
    image, shows = rig.build(change), "test/page/show.test.js::shows"
    before = rig.run(image, change, only=[shows])
    assert before.outcome(shows) is Outcome.FAILED, before.output
    change.plan = change.whole_plan
    after = rig.run(image, change, change.fix)
    assert after.outcomes == dict.fromkeys([shows, "test/unit/plain.test.js::it"], Outcome.PASSED), after.output
