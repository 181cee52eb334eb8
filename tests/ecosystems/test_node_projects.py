"""What the rules make of workspaces and of repositories with several runners, without building anything."""

import json

import pytest

from swestream_tui.domain.service import BROWSER
from swestream_tui.ecosystems.node import ECOSYSTEM
from tests.ecosystems.test_node_rules import EDIT, TEST, change, installed, manifest, protected, spec  # noqa: F401

# ruff: noqa: F811
KARMA = """const bundle = require('@rollup/plugin-commonjs');
// The browser's files, but not 'test/**/*.js'.
module.exports = (config) => config.set({
  files: ['test/first.js', { pattern: '{hooks,}/test/{page,both}/**/*.js' }], exclude: ['test/unit/*.js'],
  preprocessors: { 'test/**/*.js': ['rollup'] },
});"""
PAGE = "describe('a', () => { it('b', () => {}); });\n"
TOOLS = ("karma", "karma-rollup-preprocessor", "karma-chrome-launcher", "mocha", "rollup", "@rollup/plugin-commonjs")
SPARE = ("karma-sauce-launcher", "karma-firefox-launcher", "gulp", "eslint")
FILES = {"karma.conf.js": KARMA, "test/sums.test.js": None, "test/first.js": "import 'polyfill/all';\n"}
FILES |= dict.fromkeys(("test/page/a.js", "hooks/test/page/a.js", "test/both/a.js", "test/unit/a.js"), PAGE)


def with_karma(test, **scripts):
    return FILES | manifest(test, scripts=scripts, devDependencies=dict.fromkeys(TOOLS + SPARE, "1"))


def runners(made):
    jobs = json.loads(made.whole_plan.helpers["plan.json"])["jobs"]
    return {file: job["runner"] for job in jobs for file in job["files"]}


def member(name, *needs, **fields):
    fields |= {"name": name, "dependencies": dict.fromkeys(needs, "*")}
    return {f"packages/{name}/package.json": json.dumps(fields)}


@pytest.mark.parametrize(
    ("base", "both"),
    [
        (with_karma("mocha test/unit test/both && node fix.js cross-env A=1 karma start karma.conf.js"), "mocha"),
        (with_karma("mocha && karma start") | {".mocharc.json": '{"spec": ["test/unit"]}'}, "karma"),
        (with_karma("grunt test"), "karma"),
    ],
    ids=["scripts", "settings", "grunt"],
)
def test_each_file_goes_to_the_runner_that_lists_it(change, base, both):
    made = change(base, EDIT | {"test/unit/a.js": PAGE + "\n"})
    pages = dict.fromkeys(("test/page/a.js", "hooks/test/page/a.js"), "karma")
    assert runners(made) == pages | {"test/unit/a.js": "mocha", "test/both/a.js": both}
    assert made.recipes[0].services == (BROWSER,)


def test_no_browser_is_installed_for_files_that_node_runs_too(change):
    made = change(
        with_karma("mocha --recursive test hooks/test && karma start"), EDIT | {"test/page/a.js": PAGE + "\n"}
    )
    assert (set(runners(made).values()), made.recipes[0].services) == ({"mocha"}, ())


def test_karma_gets_its_bundler_and_what_its_files_import_but_no_other_browser(change):
    lock = json.dumps({"packages": {"node_modules/polyfill": {"version": "3.1.0"}}})
    made = change(with_karma("karma start") | {"package-lock.json": lock}, EDIT | {"test/page/a.js": PAGE + "\n"})
    assert installed(made.recipes[0])["devDependencies"] == dict.fromkeys(TOOLS, "1") | {"polyfill": "3.1.0"}
    assert protected(made, "karma.conf.js", "src/sums.js") == ["karma.conf.js"]


def test_the_plain_script_outweighs_its_variant_and_an_alias_spares_the_build(change):
    scripts = {"test:karma": "A=1 karma start", "test:karma:min": "MIN=1 karma start", "build": "rollup"}
    base = with_karma("run-s build test:karma:min", **scripts)
    base["karma.conf.js"] += "const alias = { shelf: './src/sums.js' };"
    made = change(base, EDIT | {"test/page/a.js": "import 'shelf';\n" + PAGE})
    assert ([job["env"] for job in spec(made)["jobs"]], spec(made)["build"]) == ([{"A": "1"}], [])


def test_a_further_file_that_no_script_runs_is_left_out(change):
    made = change(manifest("mocha test/unit") | {"test/unit/a.js": TEST}, EDIT | {"test/unit/a.js": TEST + "\n"})
    assert made.plan.files == ("test/unit/a.js",)


CORE = {"packages/core/src/a.ts": "export {};", "packages/core/src/a.test.ts": "import 'core/parts/a';\n" + PAGE}
CORE_EDIT = {"packages/core/src/a.ts": "export const a = 1;"}


@pytest.mark.parametrize(
    ("settings", "folder"),
    [
        ({"vitest.config.ts": "export default { test: { projects: ['packages/*', './more.config.ts'] } }"}, "."),
        ({"vitest.workspace.json": '["packages/*/vitest.config.ts"]'}, "."),
        ({"vitest.config.ts": "export default { test: { projects: ['apps/*'] } }"}, "packages/core"),
    ],
)
def test_a_vitest_project_is_started_from_the_folder_that_lists_it(change, settings, folder):
    base = manifest("vitest run", workspaces=["packages/*"]) | member("core", scripts={"test": "pnpm vitest run"})
    assert spec(change(base | settings | CORE, CORE_EDIT))["jobs"][0]["folder"] == folder


@pytest.mark.parametrize(("condition", "built"), [("@shelf/source", []), ("other", ["packages/core"])])
def test_an_export_condition_that_leads_to_the_source_spares_the_build(change, condition, built):
    exports = {".": "./dist/index.js", "./parts/*": {"@shelf/source": "./src/*.ts", "import": "./dist/*.js"}}
    base = manifest("vitest", workspaces=["packages/*"]) | member("core", exports=exports, scripts={"build": "tsc"})
    base |= {"vitest.config.ts": "export { default } from './shared.mjs';"}
    base |= {"shared.mjs": f"export default {{ resolve: {{ conditions: ['{condition}', 'default'] }} }};"}
    assert [folder for folder, _ in spec(change(base | CORE, CORE_EDIT))["build"]] == built


def test_packages_that_only_show_the_product_install_no_more_than_their_settings_import(change):
    base = manifest("vitest", workspaces=["packages/*"]) | CORE | member("core", "helper")
    base |= member("helper", "small", private=True) | member("scratch", "large", private=True)
    base |= member("docs", "site-maker", "vite-plugin") | {"packages/docs/a.test.ts": PAGE}
    made = change(base | {"packages/docs/vitest.config.ts": "import 'vite-plugin';"}, CORE_EDIT)

    def needs(recipe, name):
        return list(installed(recipe, f"packages/{name}/package.json").get("dependencies", ()))

    lean, full = made.recipes[:2]
    assert [needs(lean, name) for name in ("helper", "scratch", "docs")] == [["small"], [], ["vite-plugin"]]
    assert needs(full, "scratch") == ["large"]
    assert "packages/docs/a.test.ts" not in ECOSYSTEM.suite(made.subject)


def test_only_a_change_to_a_browser_project_brings_vitest_a_browser(change):
    settings = """export default { test: { coverage: { include: ['src/**'] }, projects: [
        { test: { include: ['test/*.test.js'] } }, // Not a { browser.
        { test: { include: ['test/{page,dom}/*.js'], browser: { instances: [{ name: 'a' }], enabled: true } } },
    ] } }"""
    base = manifest("vitest") | {"vitest.config.js": settings, "test/page/a.js": PAGE}
    on_node, in_page = change(base), change(base, EDIT | {"test/page/a.js": PAGE + "\n"})
    assert (on_node.recipes[0].services, ECOSYSTEM.suite(on_node.subject)) == ((), ["test/sums.test.js"])
    assert (in_page.recipes[0].services, len(ECOSYSTEM.suite(in_page.subject))) == ((BROWSER,), 2)
