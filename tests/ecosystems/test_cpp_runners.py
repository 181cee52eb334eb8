"""GoogleTest, Catch2 and plain CTest programs, built and run for real in one project."""

import re
from types import SimpleNamespace

import pytest

from swestream_tui.domain.listing import derive
from swestream_tui.domain.outcome import Pair
from tests.ecosystems.conformance import wrapped
from tests.ecosystems.rig import Change
from tests.support.history import History

LISTS = """\
cmake_minimum_required(VERSION 3.14)
project(shelf CXX)
find_package(doctest REQUIRED)
find_package(GTest REQUIRED)
find_package(Catch2 REQUIRED)
enable_testing()
add_library(shelf src/most.cpp)
link_libraries(shelf)
add_executable(google test/google_test.cpp)
target_link_libraries(google GTest::gtest_main)
add_executable(catch test/main.cpp test/catch_test.cpp)
foreach(name plain leaves)
  add_executable(${name} test/${name}_test.cpp)
  add_test(NAME ${name}.run COMMAND ${name})
endforeach()
"""
REGISTERED = "add_executable(fresh test/fresh_test.cpp)\nadd_test(NAME fresh COMMAND fresh)\n"
GOOGLE = """\
#include <gtest/gtest.h>
int most();
TEST(Most, Same) {}
TEST(Most, Fails) { EXPECT_EQ("<\\x01\\xff>", std::string()); }
TEST(Most, Skips) { GTEST_SKIP() << "not here"; }
TEST(Most, DISABLED_Off) {}
TEST(Most, Crashes) { if (most() < 9) std::abort(); }
struct Each : testing::TestWithParam<int> {};
TEST_P(Each, Fits) { EXPECT_LE(GetParam(), most()); }
INSTANTIATE_TEST_SUITE_P(Small, Each, testing::Values(1, 5));
template <class T> struct Kinds : testing::Test {};
TYPED_TEST_SUITE(Kinds, testing::Types<int>);
TYPED_TEST(Kinds, Same) {}
struct Early : testing::Test { static void SetUpTestSuite() { ASSERT_EQ(most(), 9); } };
TEST_F(Early, Body) {}
struct Late : testing::Test { static void TearDownTestSuite() { FAIL(); } };
TEST_F(Late, Body) {}
"""
CATCH = """\
#include <catch2/catch.hpp>
int most();
TEST_CASE("same, [really]", "[tag]") {}
TEST_CASE("sections") { SECTION("a") { CHECK(true); } SECTION("b") { CHECK(most() == 9); } }
TEST_CASE("excused", "[!shouldfail]") { CHECK(false); }
TEST_CASE("hidden", "[.]") {}
TEST_CASE("crashes, with a name so long that the list of tests has to fold it onto a second line") {
    if (most() < 9) std::abort();
}
"""
PLAIN = '#include <cstdio>\nint most();\nint main() { std::printf("most is %d", most()); return most() != 9; }\n'
FAST = "#define CATCH_CONFIG_FAST_COMPILE\n#define CATCH_CONFIG_DISABLE_MATCHERS\n"
TESTS = {
    "test/google_test.cpp": GOOGLE,
    "test/catch_test.cpp": FAST + CATCH,
    "test/plain_test.cpp": PLAIN,
    "test/leaves_test.cpp": "#include <cstdlib>\nint main() { std::exit(0); }\n",
}


@pytest.fixture(scope="module")
def runs(rig, tmp_path_factory):
    history = History(tmp_path_factory.mktemp("history") / "project")
    main = f"#define CATCH_CONFIG_MAIN\n{FAST}#include <catch2/catch.hpp>\n"
    base = {"CMakeLists.txt": LISTS, "src/most.cpp": "int most() { return 3; }\n", "test/main.cpp": main}
    history.commit("Start", base | dict.fromkeys(TESTS, "\n"))
    fix = {"CMakeLists.txt": LISTS + REGISTERED, "src/most.cpp": "int most() { return 9; }\n"}
    change = Change(history, TESTS | fix | {"test/fresh_test.cpp": TESTS["test/plain_test.cpp"]}, "cpp")
    image = rig.build(change)
    # A run keeps only its last lines, which must hold each runner's totals.
    brief = wrapped(change, "({command}) | grep -av -e '^$' -e '^.----------.'")
    before, after = rig.run(image, change), rig.run(image, brief, change.fix)
    assert after.outcomes, after.output
    lists = derive(change.plan, [Pair(before, after)], None)
    return SimpleNamespace(before=before, after=after, lists=lists, some=lambda ids: rig.run(image, change, only=ids))


def outcomes(runs, file):
    names = (test for test in runs.after.outcomes if test.startswith(f"test/{file}::"))
    return {test.partition("::")[2]: f"{runs.before.outcome(test)} {runs.after.outcome(test)}" for test in names}


def test_googletest_is_read_by_case(runs):
    assert outcomes(runs, "google_test.cpp") == {
        "Most.Same": "passed passed",
        "Most.Fails": "failed failed",
        "Most.Skips": "skipped skipped",
        "Most.DISABLED_Off": "skipped skipped",
        "Most.Crashes": "failed passed",
        "Each.Fits[Small/0]": "passed passed",
        "Each.Fits[Small/1]": "failed passed",
        "Kinds.Same[0]": "passed passed",
        "Early.Body": "failed passed",
        "Late.Body": "failed failed",
    }, runs.before.output
    assert re.findall(r"PASSED +\] (\d+) tests", runs.after.output) == ["7"]


def test_catch2_is_read_by_case(runs):
    assert outcomes(runs, "catch_test.cpp") == {
        "same, [really]": "passed passed",
        "sections": "failed passed",
        "excused": "skipped skipped",
        "crashes, with a name so long that the list of tests has to fold it onto a second line": "failed passed",
    }, runs.before.output
    assert "Catch2: 3 passed" in runs.after.output


def test_each_runner_says_why_a_test_failed(runs):
    messages = {test.partition("::")[2]: message for test, message in runs.before.messages.items()}
    assert "actual: 5 vs 3" in messages["Each.Fits[Small/1]"]
    assert "not here" in messages["Most.Skips"]
    assert "SIGABRT" in messages["Most.Crashes"]
    assert messages["sections"] == "test/catch_test.cpp:6: CHECK( most() == 9 ) failed\n  values: 3 == 9"
    assert "most is 3" in messages["plain.run"]
    seconds = {result.id.partition("::")[2]: result.seconds for result in runs.before.results}
    assert min(seconds["sections"], seconds["plain.run"]) > 0


@pytest.mark.optional
def test_each_runner_keeps_to_a_subset(runs):
    google = [f"test/google_test.cpp::{name}" for name in ("Each.Fits[Small/1]", "Kinds.Same[0]", "Most.Crashes")]
    ids = [
        *google,
        "test/catch_test.cpp::same, [really]",
        "test/catch_test.cpp::sections",
        "test/fresh_test.cpp::fresh",
    ]
    run = runs.some(ids)
    assert run.outcomes == {test: runs.before.outcome(test) for test in ids}, run.output
    assert "Catch2: 1 passed, 1 failed" in run.output
    assert not re.search(r"Most\.Fails|plain\.run", run.output)


def test_a_plain_program_passes_only_if_its_main_returns(runs):
    assert outcomes(runs, "plain_test.cpp") == {"plain.run": "failed passed"}
    assert outcomes(runs, "leaves_test.cpp") == {}


def test_a_new_test_is_put_into_the_build_without_the_fix(runs):
    assert outcomes(runs, "fresh_test.cpp") == {"fresh": "failed passed"}
    assert "test/fresh_test.cpp::fresh" in runs.lists.f2p
