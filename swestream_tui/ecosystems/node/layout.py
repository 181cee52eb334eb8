"""What the conventions of JavaScript and TypeScript say about a path."""

import re

from swestream_tui.domain.change import Role

LANGUAGES = {
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts", ".tsx"), "typescript"),
}
SUFFIX = r"\.[cm]?[jt]sx?"

TEST_NAME = rf"(\.(test|spec)|[-_]test){SUFFIX}$|^((packages|libs|plugins)/[^/]+/)?tests?([-_.][^/]+)?{SUFFIX}$"
TEST_FOLDER = r"(^|/)(tests?|__tests?__|__mocks__|__snapshots__|__fixtures__)/|^specs?/"
KARMA_SETTINGS = rf"(^|/)karma([.-][\w-]+)*\.conf(ig)?(\.[\w-]+)?{SUFFIX}$"
RUNNER_SETTINGS = KARMA_SETTINGS + (
    r"|(^|/)((jest|vitest|ava)[.-](config|setup|workspace|preset|projects)[^/]*|\.(mocharc|taprc)[^/]*|mocha\.opts"
    rf"|vitest\.[\w-]+\.config{SUFFIX}|jasmine\.json|support/jasmine{SUFFIX}"
    rf"|(setup[-_.]?[tT]ests?|(test|mocha)[-_.]?[sS]etup){SUFFIX})$"
)
COMPILER_SETTINGS = (
    r"(^|/)(\.(babelrc|swcrc|postcssrc|esmrc|babel-plugin-macrosrc|babelignore)(\.\w+)?|[tj]sconfig[^/]*\.json"
    r"|(babel|vite|postcss|svelte|babel-plugin-macros)\.config\.\w+)$"
)
"""They decide how the tests are compiled, and the product too."""

_SHOWN = r"(examples?|docs?|website)/"
_TYPE_TESTS = rf"(^|/)test-d/|\.(test-d|tst){SUFFIX}$"
_MANIFEST = re.compile(
    r"package(-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-(lock|workspace)\.yaml|bun\.lockb?|lerna\.json"
    r"|\.(npmrc|nvmrc|node-version|yarnrc(\.yml)?)"
)
_TOOL = re.compile(
    r"(rollup|rolldown|webpack|tsup|tsdown|eslint|prettier|commitlint|xo|lint-staged|release|playwright)"
    rf"([.-][\w-]+)*\.conf(ig)?(\.[\w-]+)?{SUFFIX}|(gulp|grunt)file(\.babel)?{SUFFIX}|bench(mark)?{SUFFIX}"
    r"|.*\.d\.[cm]?ts",  # No test that runs can tell whether declarations are right.
    re.IGNORECASE,
)


def role(path: str) -> Role | None:
    name = path.rpartition("/")[2]
    if re.match(_SHOWN, path):
        return None
    if re.search(f"{TEST_NAME}|{RUNNER_SETTINGS}|{_TYPE_TESTS}|(^|/)__tests?__/", path):
        return Role.TEST
    if re.search(TEST_FOLDER, path):
        return None
    if _MANIFEST.fullmatch(name) or re.search(COMPILER_SETTINGS, path):
        return Role.MANIFEST
    if path.startswith((".yarn/", ".pnp.")):
        return Role.GENERATED
    if _TOOL.fullmatch(name) or (is_code(path) and re.match(r"(scripts|__\w+__|perf[-\w]*)/", path)):
        return Role.OTHER
    return None


def is_code(path: str) -> bool:
    return bool(re.search(f"{SUFFIX}$", path))


def is_test_path(path: str) -> bool:
    """Whether a file is named like a test, or lies in a folder of tests."""
    return bool(re.search(f"{TEST_NAME}|{TEST_FOLDER}", path))


def is_test_file(path: str, text: str) -> bool:
    """Whether a runner should be given this file, which is not so for a helper, a fixture or a test of types."""
    if re.search(rf"\.(test|spec){SUFFIX}$", path):
        return _may_hold_tests(path)
    is_helper = re.search(r"(^|/)(helpers?|support)/|/_[^/]*$", path)
    return is_test_path(path) and not is_helper and declares_tests(path, text)


def declares_tests(path: str, text: str) -> bool:
    """Whether loading the file declares tests. A helper declares them inside a function, if at all."""
    declaration = r"(?m)^(describe|suite|it|test|tape|t|tap)\b[.\w]*\s*[(`]|^\s+(it|test)\(\s*['\"]"
    return _may_hold_tests(path) and bool(re.search(declaration, text))


def only_declares_tests(path: str, text: str) -> bool:
    """Whether it declares tests and offers nothing to other files, unlike a module that has its tests inside."""
    offers = r"(?m)^\s*export\s+(?!\{\})|\bmodule\.exports\b|^\s*exports\.|import\.meta\.vitest"
    return declares_tests(path, text) and not re.search(offers, text)


def _may_hold_tests(path: str) -> bool:
    data = r"(^|/)(_*fixtures?_*|node_modules|__mocks__|testdata)/"
    return is_code(path) and not re.search(rf"^{_SHOWN}|{_TYPE_TESTS}|{RUNNER_SETTINGS}|\.d\.[cm]?ts$|{data}", path)
