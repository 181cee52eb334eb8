"""What the rules make of a JavaScript or TypeScript repository, without building anything."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.ecosystems.node import ECOSYSTEM, locks, syntax
from swestream_tui.ecosystems.protocol import Unsupported
from tests.ecosystems.rig import Change
from tests.support.history import History

TEST = "const sums = require('../src/sums');\ntest('a', () => {});\n"
EDIT = {"src/sums.js": "exports.a = 1;\n"}


def manifest(test="jest", **fields):
    scripts = {"test": test, **fields.pop("scripts", {})}
    return {"package.json": json.dumps({"name": "shelf", "scripts": scripts, **fields})}


@pytest.fixture
def change(tmp_path_factory):
    def make(base, edit=EDIT, date="2024-04-10"):
        history = History(tmp_path_factory.mktemp("history") / "project", date)
        files = manifest() | {"src/sums.js": "\n", "test/sums.test.js": TEST} | base
        history.commit("Start", {path: text for path, text in files.items() if text is not None})
        return Change(history, edit, "javascript")

    return make


def spec(change):
    return json.loads(change.plan.helpers["plan.json"])


def installed(recipe, name="package.json"):
    return json.loads(recipe.layers[-1].files[f"project/{name}"])


SCRIPTS = {
    "eslint . && nyc --require a mocha -R tap --require @babel/register --bail test": (
        "mocha",
        [],
        ["--require", "@babel/register"],
    ),
    "run-s lint unit:*": ("jest", [], ["--config", "unit.json"]),
    "yarn unit:a --env=node": ("jest", [], ["--config", "unit.json", "--env=node"]),
    "node --experimental-vm-modules node_modules/jest/bin/jest.js -i": ("jest", ["--experimental-vm-modules"], []),
    "c8 node --import tsx --experimental-test-coverage --test test/*.js": ("node:test", [], ["--import", "tsx"]),
    "tsx --test": ("node:test", [], ["--import=tsx"]),
    "istanbul cover ./node_modules/mocha/bin/_mocha -- -u tdd": ("mocha", [], ["-u", "tdd"]),
    "tape -r esm 'test/**/*.js' | faucet": ("tape", [], ["-r", "esm"]),
    "npm run test && vitest --coverage": ("vitest", [], []),
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_the_runner_and_its_options_come_from_the_test_script(change, script):
    called = {"unit:a": "jest --coverage --config unit.json"} if "unit" in script else {}
    [job] = spec(change(manifest(script, scripts=called)))["jobs"]
    assert (job["runner"], job["node"], job["flags"]) == SCRIPTS[script]


def test_a_file_gets_the_variables_of_the_command_that_covers_it(change):
    made = change(manifest("cross-env TZ=Asia/Tokyo jest test/zone && MODE='a b' jest"))
    assert spec(made)["jobs"][0]["env"] == {"MODE": "a b"}


def test_no_second_runner_is_started_for_a_file_that_the_change_leaves_alone(change):
    base = manifest("TZ=Asia/Tokyo jest test/zone && jest") | {"test/zone.test.js": TEST}
    assert change(base, EDIT | {"test/zone.test.js": TEST + "\n"}).plan.files == ("test/zone.test.js",)


def test_a_files_own_import_outweighs_the_script(change):
    assert spec(change({"test/sums.test.js": "import test from 'ava';\n" + TEST}))["jobs"][0]["runner"] == "ava"


@pytest.mark.parametrize(
    ("base", "cause"),
    [
        (manifest("uvu"), "the rules know ava, jasmine, jest"),
        ({"package.json": "{"}, "no package.json"),
        ({"test/sums.test.js": None}, "no test file"),
    ],
)
def test_what_the_rules_cannot_run_is_named(change, base, cause):
    with pytest.raises(Unsupported, match=cause):
        _ = change(base).plan


@pytest.mark.parametrize(
    ("base", "date", "major"),
    [
        ({}, "2024-04-10", 20),
        ({}, "2024-12-10", 22),
        ({}, "2016-04-10", 14),
        ({".travis.yml": "node_js:\n  - 10\n"}, "2020-04-10", 14),
        (manifest(engines={"node": "8.x"}), "2018-04-10", 12),
        ({".nvmrc": "10\n"}, "2019-04-10", 12),
        (manifest(engines={"node": ">=8 <13"}), "2019-04-10", 12),
        ({".nvmrc": "v16.3.0\r\n"}, "2024-04-10", 16),
        (manifest(engines={"node": "^14.17 || >=22"}), "2024-06-10", 14),
        (manifest(engines={"node": ">= 22.3"}), "2024-06-10", 22),
        ({".github/workflows/ci.yml": "node-version: [14.x, 17.x]\nuses: a@v40\n"}, "2024-04-10", 16),
        ({".travis.yml": "node_js:\n  - '12'\n  - 14\n"}, "2024-04-10", 14),
        ({".travis.yml": "node_js:\n  - 12\n  - lts/*\n"}, "2024-04-10", 20),
        (manifest("node --test"), "2023-01-10", 20),
    ],
)
def test_the_toolchain_follows_the_evidence_and_the_date(change, base, date, major):
    assert change(base, date=date).recipes[0].toolchain == (f"nodejs={major}",)


def test_an_old_project_can_fall_back_to_the_oldest_node(change):
    assert change({}, date="2016-04-10").recipes[-1].toolchain == ("nodejs=12",)


def test_commits_that_differ_only_in_tools_share_a_layer(change):
    def lock(lint):
        entries = {"jest": {"version": "1.0.0"}, "eslint": {"version": lint}}
        return json.dumps({"packages": {f"node_modules/{name}": entry for name, entry in entries.items()}})

    one, other = (
        change(
            manifest(version=at, devDependencies={"jest": "1", "eslint": at}) | {"package-lock.json": lock(at)},
            date=date,
        )
        for at, date in (("1.0.0", "2024-01-10"), ("2.0.0", "2024-08-10"))
    )
    assert one.recipes[0].layers == other.recipes[0].layers
    assert "eslint" in installed(one.recipes[1])["devDependencies"]


def test_a_tool_that_the_tests_import_is_installed(change):
    base = manifest(devDependencies={"eslint": "8", "prettier": "3"})
    base |= {"test/rule.test.js": "require('eslint/use-at-your-own-risk');", ".prettierrc.js": "require('prettier')"}
    assert installed(change(base).recipes[0])["devDependencies"] == {"eslint": "8"}


def test_a_package_from_outside_the_registry_is_installed_only_if_it_is_imported(change):
    kept = {"used": "someone/used#v1", "alias": "npm:@scope/other@1", "near": "../near"}
    base = manifest(devDependencies=kept | {"timer": "github:someone/timer", "old": "git+ssh://git@host.test/old"})
    assert installed(change(base | {"test/a.test.js": "require('used');"}).recipes[0])["devDependencies"] == kept


def test_the_dependencies_of_both_sides_are_installed(change):
    made = change(manifest(dependencies={"old": "1"}), EDIT | manifest(dependencies={"new": "2"}))
    assert installed(made.recipes[0])["dependencies"] == {"new": "2", "old": "1"}
    assert ECOSYSTEM.new_dependencies(made.subject) == ("new",)


def test_no_token_or_registry_reaches_a_layer(change):
    made = change({".npmrc": "//host.test/:_authToken=secret\nregistry=https://host.test\nlegacy-peer-deps=true\n"})
    assert made.recipes[0].layers[-1].files["project/.npmrc"] == "legacy-peer-deps=true\n"


def test_an_npm_lock_keeps_what_is_reached_and_names_no_host():
    tarball = "https://mirror.test/npm/@s/b/-/b-2.0.0.tgz"
    tree = {
        "a": {"requires": {"@s/b": "2", "c": "1"}, "dependencies": {"@s/b": {"resolved": tarball}}},
        "@s/b": {"version": "1.0.0"},
        "c": {"version": "1.0.0"},
    }
    cut = locks.npm(json.dumps({"dependencies": tree}), {"": {"dependencies": {"a": "1"}}})
    kept = json.loads(cut.text)["dependencies"]
    assert (list(kept), cut.complete) == (["a", "c"], True)
    assert kept["a"]["dependencies"]["@s/b"]["resolved"] == "@REGISTRY@/@s/b/-/b-2.0.0.tgz"
    assert not locks.npm(json.dumps({"dependencies": tree}), {"": {"dependencies": {"d": "1"}}}).complete


def test_a_yarn_lock_keeps_what_is_reached():
    text = 'a@^1, a@^1.1:\n  version "1.2.0"\n  dependencies:\n    "@s/b" ">=1 <2"\n\n'
    text += '"@s/b@>=1 <2":\n  version "1.0.0"\n\nc@1:\n  version "1.0.1"\n'
    cut = locks.yarn([text.replace("\n", "\r\n")], {"": {"dependencies": {"a": "^1"}}})
    assert re.findall(r"(?m)^(\S.*):$", cut) == ['"@s/b@>=1 <2"', '"a@^1"']


@pytest.mark.parametrize(
    "declared", [manifest(workspaces=["packages/*"]), {"pnpm-workspace.yaml": "packages:\n  - 'packages/*' # all\n"}]
)
def test_workspaces_are_built_in_order_when_their_output_is_imported(change, declared):
    def member(name, *needs):
        fields = {"name": f"@s/{name}", "main": "dist/index.js", "scripts": {"build": "tsc", "test": "vitest"}}
        return {f"packages/{name}/package.json": json.dumps(fields | {"dependencies": dict.fromkeys(needs, "*")})}

    base = declared | member("app", "@s/core") | member("core", "@s/util") | member("util") | member("other")
    base |= {"packages/app/a.ts": "import '@s/core';", "packages/app/a.test.ts": "import './a.js';"}
    made = change(base, {"packages/app/a.ts": "import '@s/core'; export {};"})
    assert [folder for folder, _ in spec(made)["build"]] == ["packages/util", "packages/core"]
    assert [(job["folder"], job["runner"]) for job in spec(made)["jobs"]] == [("packages/app", "vitest")]
    assert installed(made.recipes[0], "packages/core/package.json")["dependencies"] == {"@s/util": "*"}


def test_a_project_in_a_subfolder_is_found(change):
    base = {"package.json": None, "web/package.json": manifest()["package.json"], "web/a.js": "", "web/a.test.js": "1"}
    made = change(base, {"web/a.js": "1"})
    assert made.plan.files == ("web/a.test.js",)
    assert "root=/testbed/web\n" in made.recipes[0].layers[-1].script


def test_nothing_is_built_for_tests_that_load_the_source(change):
    assert spec(change(manifest(scripts={"pretest": "npm run build", "build": "babel src -d lib"})))["build"] == []


def test_committed_output_is_built_again(change):
    base = manifest(scripts={"pretest": "npm run build && npm run lint", "build": "babel src -d lib"})
    made = change(base | {"lib/sums.js": "\n", "test/sums.test.js": TEST.replace("src", "lib")})
    assert spec(made)["build"] == [[".", "npm run --silent build"]]


def test_compiled_tests_run_from_the_output_folder(change):
    base = manifest("tsc && mocha out/test") | {"tsconfig.json": '{"compilerOptions": {"outDir": "./out"}} // note'}
    made = change(base | {"test/sums.test.js": None, "test/sums.test.ts": TEST})
    assert spec(made)["jobs"][0]["files"] == {"test/sums.test.ts": "out/test/sums.test.js"}
    assert spec(made)["build"] == [[".", "tsc"]]


def test_snapshots_and_fixtures_lead_to_their_tests(change):
    base = {"test/view.test.js": "1", "test/load.test.js": "read('fixtures/books/' + name)", "test/far.test.js": "1"}
    snapshot = change(base, EDIT | {"test/__snapshots__/view.test.js.snap": "a"})
    fixture = change(base, EDIT | {"test/fixtures/books/one.json": "{}"})
    assert snapshot.plan.files == ("test/sums.test.js", "test/view.test.js")
    assert fixture.plan.files == ("test/load.test.js", "test/sums.test.js")


@pytest.mark.parametrize(
    "settings",
    [
        manifest(jest={"setupFiles": ["<rootDir>/tools/first.js"], "moduleNameMapper": {"a": "src/other.js"}}),
        manifest("mocha") | {".mocharc.yml": "require:\n  - esm\n  - ./tools/first\n"},
        manifest("mocha --require=tools/first.js --require src/sums.js"),
    ],
)
def test_what_the_runner_loads_first_is_protected(change, settings):
    patterns = change(settings | {"tools/first.js": "", "src/other.js": ""}).plan.protected
    paths = ("tools/first.js", "src/other.js", "src/sums.js")
    assert [path for path in paths if re.search("|".join(patterns), path)] == ["tools/first.js"]


def test_compiler_settings_that_the_fix_changes_come_with_the_tests(change):
    made = change({".babelrc": "{}"}, EDIT | {".babelrc": None, "babel.config.json": '{"plugins": []}'})
    assert (spec(made)["settings"], spec(made)["removed"]) == ({"babel.config.json": '{"plugins": []}'}, [".babelrc"])


def test_only_added_and_altered_tests_are_touched(change):
    old = "describe('a', () => { it('b', () => { f(/[)']/) }); it('c', () => { f(1) }) })"
    new = 'describe("a", () => {\n it("b", () => { f(/[)\']/); });\n'
    new += 'it("c", () => { f(2) }); it.skip(`d`, f); it(e, f) })'
    made = change({"test/sums.test.js": old}, EDIT | {"test/sums.test.js": new})
    assert made.plan.touched == ("test/sums.test.js::a > c", "test/sums.test.js::a > d")


def test_layout_is_not_code():
    assert ECOSYSTEM.same_code("a.js", "f('a', [1]) // one", '/* two */\nf(\n  "a",\n  [1,],\n);')
    assert not ECOSYSTEM.same_code("a.js", "a = /^https?:\\/\\/a/", "a = /^https?:\\/\\/b/")
    assert not ECOSYSTEM.same_code("a.js", "a = `x y`", "a = `x  y`")


@given(st.lists(st.sampled_from(["it", "describe", "(", ")", "'a'", ",", ".", "/", "`", "//", "\n", "'"])))
def test_any_text_can_be_searched_for_tests(parts):
    assert all(body[0] == "(" and body[-1] == ")" for _, body in syntax.tests(" ".join(parts)))


def protected(made, *paths):
    return [path for path in paths if any(re.search(pattern, path) for pattern in made.plan.protected)]


def test_w1_the_suite_is_what_the_script_runs_and_the_image_can(change):
    base = manifest("mocha test/unit test/sums.test.js") | {
        "test/unit/far.js": "it('far', () => {});",
        "test/unit/helper.js": "exports.a = 1;",
        "test/unit/page.spec.js": "import '@playwright/test';",
        "test/unit/new.test.js": "import 'node:test';",
        "test/slow/far.test.js": "it('far', () => {});",
    }
    made = change(base)
    assert ECOSYSTEM.suite(made.subject) == ["test/sums.test.js", "test/unit/far.js"]
    jobs = json.loads(made.whole_plan.helpers["plan.json"])["jobs"]
    assert [list(job["files"]) for job in jobs] == [["test/sums.test.js"], ["test/unit/far.js"]]


@pytest.mark.parametrize(
    "settings",
    [
        manifest(jest={"testMatch": ["<rootDir>/test/**", "**/?(*.)+(unit|it).[jt]s?(x)"]}),
        manifest(jest={"testRegex": r"(/test/.*|\.unit)\.js$"}),
        manifest("vitest") | {"vite.config.js": "export default { test: { include: ['{src,test}/**/*.{js,ts}'] } }"},
        manifest("mocha") | {".mocharc.yml": "spec:\n  - test\n  - src/*.unit.js\n"},
        manifest("mocha test 'src/**/*.js'"),
    ],
)
def test_w15_what_the_settings_call_a_test_is_run_and_protected(change, settings):
    base = {"src/far.unit.js": "it('far', () => {});", "src/far.js": "exports.a = 1;\ntest('inside', () => {});"}
    made = change(settings | base, EDIT | {"src/near.unit.js": "it('near', () => {});"})
    assert "src/near.unit.js" in made.plan.files
    assert "src/near.unit.js" in made.test_patch
    assert "src/far.unit.js" in ECOSYSTEM.suite(made.subject)
    assert protected(made, "src/far.unit.js", "src/far.js", "src/sums.js", "src/new.js") == ["src/far.unit.js"]


def test_w16_what_the_settings_load_is_protected_as_far_as_the_product(change):
    settings = """import shared from './tools/shared';
        export default { ...shared, resolve: { alias: { a: './aliased.js' } }, test: { setupFiles: './tools/first.ts',
        environment: './tools/place.js', coverage: { include: ['./covered.js'] } } }"""
    tools = {
        "tools/shared.ts": "import './deeper.js';",
        "tools/deeper.js": "",
        "tools/first.ts": "import '../src/plugin'; import '../util';",
        "tools/place.js": "",
        "tools/compiler.json": "{}",
    }
    product = {"main.js": "import './util';", "util.js": "", "src/plugin.js": "", "aliased.js": "", "covered.js": ""}
    base = {"vitest.config.ts": settings, "tsconfig.json": '{"extends": "./tools/compiler.json"}'}
    made = change(manifest("vitest", main="main.js") | base | tools | product)
    added = ["postcss.config.js", "src/.postcssrc.json", "tools/shared.js", "src/node_modules/vitest/index.js"]
    assert protected(made, *tools, *added, *product, "tools/other.js") == [*tools, *added]


def test_w3_code_that_the_package_loads_is_product_whatever_its_name(change):
    product = {"src/ab_test.js": "exports.a = 1;\n", "src/test/mode.js": "\n"}
    helpers = {"src/test/check.js": "require('assert');", "src/test/unused.js": "\n"}
    entry = {"src/index.js": "require('./ab_test'); require('./test/mode'); require('./test/check');"}
    made = change(product | helpers | entry, EDIT | {"src/ab_test.js": "exports.a = 2;\n"})
    assert "src/ab_test.js" in made.fix
    assert protected(made, *product, *helpers, "test/sums.test.js") == [*helpers, "test/sums.test.js"]
