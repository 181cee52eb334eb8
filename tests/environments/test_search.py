"""From a failure's words to the next recipe."""

import pytest

from swestream_tui import ecosystems
from swestream_tui.domain.cause import Cause, Lack, cause_in, unreachable_host
from swestream_tui.domain.outcome import Outcome, TestResult, TestRun
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.service import BROWSER, Service, ServiceKind
from swestream_tui.experiments.diagnosis import skipped_for_a_server, symptoms
from swestream_tui.experiments.recipe_search import RecipeSearch
from swestream_tui.experiments.repairs import Repairs
from tests.environments.files import WORKFLOW, subject_of

MANIFEST = """[project]
name = "shop"
optional-dependencies = {test = ["pytest"], formats = ["PyYAML>=6", "lxml"], demo = ["torch"]}
"""
BACK_ENDS = """
jobs:
  test:
    services: {pg: {image: postgres, env: {POSTGRES_DB: shop}}}
    strategy: {matrix: {db: [sqlite, postgresql]}}
    env: {SHOP_BACKEND: "${{ matrix.db }}", SHOP_KEY: abc, RUST_BACKTRACE: 1}
    steps: [run: sudo apt install libmagic1 valgrind && pip install psycopg2-binary && pytest]
"""
WITH_CI = {WORKFLOW: BACK_ENDS, "tests/conftest.py": "os.environ['SHOP_KEY']"}
REFUSED = "ConnectionError: Error 111 connecting to localhost:6379. Connection refused."


def search_in(files=None, changed="shop.py"):
    subject, python = (
        subject_of({"pyproject.toml": MANIFEST, **(files or {})}, changed),
        ecosystems.for_language("python"),
    )
    repairs = Repairs(subject, python)
    return RecipeSearch(list(python.recipes(subject)), repairs, causes=tuple(repairs.foreseen()))


def text_of(recipe):
    return "".join(f"{layer.script}{layer.files}{layer.env}" for layer in recipe.layers)


@pytest.mark.parametrize(
    "message, lack, name",
    [
        (REFUSED, Lack.SERVER, "6379"),
        ("Error: connect ECONNREFUSED ::1:27017", Lack.SERVER, "27017"),
        ("dial tcp [::1]:5432: connect: connection refused", Lack.SERVER, "5432"),
        ('on socket "/tmp/.s.PGSQL.5432" failed: No such file\nIs the server running locally', Lack.SERVER, "5432"),
        (
            "(2003, \"Can't connect to MySQL server on 'localhost' ([Errno 111] Connection refused)\")",
            Lack.SERVER,
            "3306",
        ),
        ('FATAL:  database "shop_test" does not exist', Lack.DATABASE, "shop_test"),
        ("unknown command 'FT.CREATE', with args beginning with: 'idx'", Lack.SERVER_FEATURE, "FT.CREATE"),
        (
            "Pool(host='api.shop.example', port=443): Temporary failure in name resolution",
            Lack.HOST,
            "api.shop.example",
        ),
        ('No binary for ChromeHeadless browser. Please, set "CHROME_BIN" env variable.', Lack.SERVICE, "browser"),
        ("ImportError: libGL.so.1: cannot open shared object file", Lack.LIBRARY, "libGL"),
        ("RuntimeError: Cannot find the ecCodes library", Lack.LIBRARY, "ecCodes"),
        ("ImportError: failed to find libmagic.  Check your installation", Lack.LIBRARY, "libmagic"),
        ("Redis version required >= 8.9.0", Lack.SERVER_FEATURE, "8.9.0"),
        ("This requires Postgres 17.", Lack.SERVER_FEATURE, "17"),
        ("OSError: No convert was found: install it, or add it to your PATH", Lack.PROGRAM, "convert"),
        ('FileNotFoundError: "lame" is not found, on path or elsewhere', Lack.PROGRAM, "lame"),
        ("Error: sox is not installed or it's not in your PATH", Lack.PROGRAM, "sox"),
        ('OSError: No rst2html executable found: ""', Lack.PROGRAM, "rst2html"),
        ("hiredis version >= 1.0 is needed", None, ""),
        ("ImportError: this backend requires redis 4.2.0", None, ""),
        ("Failed to load test library", None, ""),
        ("Error: file is not found at path a/b", None, ""),
        ("LookupError: No match was found", None, ""),
        ("OSError: could not load the shared library", None, ""),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'dot'", Lack.PROGRAM, "dot"),
        ("connect ECONNREFUSED 127.0.0.1:43211", None, ""),
        ("npm ERR! getaddrinfo EAI_AGAIN packages.example", None, ""),
        ("No such file or directory: 'data/words.txt'", None, ""),
        ("assert 1 == 2", None, ""),
    ],
)
def test_a_message_shows_what_is_lacking(message, lack, name):
    assert cause_in(message) == (lack and Cause(lack, name))


def test_only_the_changes_own_tests_give_symptoms():
    results = (TestResult("t::new", Outcome.FAILED, "assert 1 == 2"), TestResult("t::old", Outcome.FAILED, REFUSED))
    assert symptoms(TestPlan("", {}, touched=("t::new",)), TestRun(results, output=REFUSED)) == ("assert 1 == 2",)
    assert symptoms(TestPlan("", {}, touched=("t::new",)), TestRun(output=REFUSED)) == (REFUSED,)


@pytest.mark.parametrize("why, is_fault", [("requires postgresql", True), ("only on Windows", False)])
def test_an_own_test_that_skips_for_a_server_is_a_fault_even_beside_one_that_passes(why, is_fault):
    plan = TestPlan("", {}, touched=("t::any", "t::one"))
    after = TestRun((TestResult("t::any", Outcome.PASSED), TestResult("t::one", Outcome.SKIPPED, why)))
    assert bool(skipped_for_a_server(plan, after)) is is_fault
    assert symptoms(plan, after) == (why,)


def test_a_refused_connection_adds_the_server_and_no_package():
    search = search_in()
    lean = search.next()
    mended = search.after_tests(lean, [REFUSED])
    assert (mended.name, mended.services) == ("python-lean+redis", (Service(ServiceKind.REDIS),))
    assert mended.layers == lean.layers
    assert search.after_tests(mended, ["No binary for Chrome"]).services == (Service(ServiceKind.REDIS), BROWSER)


@pytest.mark.parametrize(
    "message, why",
    [
        ("localhost:27017: [Errno 111] Connection refused", "the tests need a server on port 27017 (MongoDB)"),
        ("gaierror: [Errno -3] Temporary failure in name resolution", "the tests need the network"),
    ],
)
def test_what_no_package_can_mend_ends_the_search(message, why):
    search = search_in()
    assert (search.after_tests(search.next(), [message]), search.dead_end) == (None, why)
    search = search_in()
    assert search.after_tests(search.next(), [message, "assert 1 == 2"]).name == "python-broad"


@pytest.mark.parametrize("message", ["python-3.19 or above is required", "needs Python 3.19+", "requires python>=3.19"])
def test_a_test_that_needs_a_newer_python_gets_it_and_never_an_older_one(message):
    search = search_in()
    assert search.after_tests(search.next(), [message]).toolchain == ("python=3.19", "pip")
    search = search_in()
    assert search.after_tests(search.next(), [message.replace("19", "2")]).name == "python-broad"


def test_a_missing_module_is_installed_only_if_the_repository_names_it():
    search = search_in()
    mended = search.after_tests(search.next(), ["No module named 'yaml'"])
    assert "pyyaml>=6" in text_of(mended)
    assert "torch" not in text_of(mended)
    assert search.after_tests(mended, ["No module named 'lxml'"]).name == "python-broad+yaml+lxml"
    for module in ("unheard_of", "shop"):
        search = search_in()
        assert search.after_tests(search.next(), [f"No module named '{module}'"]).name == "python-broad"


def test_one_back_end_of_several_comes_when_the_change_is_about_it_and_is_not_handed_on():
    search = search_in(WITH_CI)
    lean = search.next()
    assert not lean.services
    mended = search.after_tests(lean, ["requires postgresql"])
    assert [(each.databases, each.env) for each in mended.services] == [(("shop",), {"SHOP_BACKEND": "postgresql"})]
    assert "psycopg2-binary" in text_of(mended)
    assert search_in(WITH_CI, "shop/postgres.py").next().services == mended.services
    assert search.after_tests(mended, ['role "clerk" does not exist']).services[0].users == ("clerk",)
    assert search.repairs.inherited(search.causes) == [Cause(Lack.ROLE, "clerk")]


def test_ci_gives_the_variable_or_system_package_that_is_missed():
    search = search_in(WITH_CI)
    mended = search.after_tests(search.next(), ["KeyError: 'SHOP_KEY'; run with RUST_BACKTRACE=1"])
    assert mended.layers[-1].env == {"SHOP_KEY": "abc"}
    built = search.after_build(mended, "dependencies", "a.c:1: fatal error: ffi.h: No such file or directory")
    assert built.layers[0].script.startswith("packages=(libffi-dev)")
    guessed = search.after_tests(built, ["assert None"])
    assert guessed.name.startswith("python-broad")
    assert guessed.layers[0].script.startswith("packages=(libffi-dev libmagic1)")
    assert "libffi-dev" not in text_of(search.after_build(guessed, "system packages", "E: Broken packages"))


@pytest.mark.parametrize(
    "symptom", ["Cannot find the LMDB library", "ld: cannot find -llmdb", "failed to find liblmdb"]
)
def test_an_unknown_library_is_looked_for_under_its_own_name(symptom):
    search = search_in()
    assert "liblmdb-dev" in search.after_tests(search.next(), [symptom]).layers[0].script


def test_a_declared_server_that_fails_is_tried_once_as_debians_plain_build():
    search = search_in({WORKFLOW: "jobs: {a: {services: {r: {image: 'redis:8'}}, steps: [run: pytest]}}"})
    assert (first := search.next()).services == (Service(ServiceKind.REDIS, "<9"),)
    assert (second := search.after_build(first, "redis", "nothing provides it")).services == (
        Service(ServiceKind.REDIS),
    )
    assert search.after_build(second, "services", "redis did not come up") is None


@pytest.mark.parametrize(
    "files, second",
    [({}, "python-source-path"), ({"requirements-test.txt": "kit @ https://files.example/kit.zip"}, "python-unpinned")],
)
def test_an_unreachable_host_costs_one_more_build_at_most(files, second):
    log = "Failed to fetch: `https://files.example/kit.zip`\n  Caused by: client error\n  Caused by: dns error"
    assert unreachable_host(log) == "files.example"
    search = search_in(files)
    assert (other := search.after_build(search.next(), "install", log)).name == second
    assert search.after_build(other, "install", log) is None
    assert search.dead_end == "the build needs files.example, which cannot be reached"


@pytest.mark.parametrize("line", ["FileNotFoundError: 'docs/a.txt'", "ModuleNotFoundError: a", "QueueTimedOut: 3 jobs"])
def test_an_error_whose_name_holds_a_network_code_is_no_sign_of_the_network(line):
    assert (cause_in(line), unreachable_host(line)) == (None, None)
