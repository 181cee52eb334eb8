from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.domain.listing import derive
from swestream_tui.domain.outcome import Outcome, Pair, TestResult, TestRun
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.text import one_line, plain
from swestream_tui.experiments.diagnosis import only_incidental
from swestream_tui.experiments.guard import spread
from tests.support.runs import run_of

PLAN = TestPlan("", {}, family=r"^[^\[]*", touched=("a::new",))
IDS = st.sampled_from(["a::new", "a::old", "b::case[1]", "b::case[2]"])
RESULTS = st.dictionaries(IDS, st.sampled_from([Outcome.PASSED] * 4 + [Outcome.FAILED, Outcome.SKIPPED]), min_size=3)
RUNS = st.builds(run_of, RESULTS, unloaded=st.sampled_from([(), ("a::",)]))


@given(st.lists(st.builds(Pair, RUNS, RUNS), min_size=1, max_size=2), st.none() | RUNS)
def test_a_listed_test_passed_after_every_fix_and_an_f2p_never_passed_before(pairs, base):
    lists = derive(PLAN, pairs, base)
    seen = {test for pair in pairs for run in (pair.before, pair.after) for test in run.outcomes}
    assert sorted([*lists.f2p, *lists.p2p, *lists.dropped]) == sorted(seen)
    for pair in pairs:
        assert all(pair.after.outcome(test) is Outcome.PASSED for test in lists.f2p + lists.p2p)
        assert all(pair.before.outcome(test) not in (Outcome.PASSED, Outcome.MISSING) for test in lists.f2p)
        for test in lists.p2p:
            before = pair.before.outcome(test)
            assert (base.outcome(test) if before in (Outcome.UNLOADED, Outcome.SKIPPED) else before) is Outcome.PASSED
    assert derive(PLAN, pairs[::-1], base) == lists


def test_a_file_that_cannot_load_is_judged_by_base():
    passing = run_of(dict.fromkeys(["a::new", "a::old"], Outcome.PASSED))
    lists = derive(PLAN, [Pair(TestRun(unloaded=("a::",)), passing)], run_of({"a::old": Outcome.PASSED}))
    assert (lists.f2p, lists.p2p) == (("a::new",), ("a::old",))


@given(st.text(st.sampled_from("\x1b\x07\x9b\r\n\u202e[]0;m a\\") | st.characters()))
def test_outside_text_keeps_no_control_character(text):
    assert not set(plain(text)) & set("\x1b\x07\x9b\r\x00\u202e")
    assert plain(plain(text)) == plain(text)
    assert "\n" not in one_line(text, 20)
    assert len(one_line(text, 20)) <= 20


def test_any_test_can_be_asked_for_its_message():
    results = (TestResult("a.py::bad", Outcome.FAILED, "assert 1 == 2"), TestResult("a.py::ok", Outcome.PASSED))
    causes = {"": "no settings", "b.py::": "ImportError: new"}
    failures = tuple(TestResult(prefix, Outcome.UNLOADED, why) for prefix, why in causes.items())
    run = TestRun(results, tuple(causes), load_failures=failures)
    asked = ["a.py::bad", "a.py::ok", "b.py::test", "c.py::test"]
    assert [run.message(test) for test in asked] == ["assert 1 == 2", "", "ImportError: new", "no settings"]
    assert TestRun(results).message("c.py::test") == ""


def test_w20_a_test_that_is_skipped_before_the_fix_is_f2p_if_it_is_new_and_p2p_if_it_passed_on_base():
    tests = ["a::new", "a::old", "a::other"]
    pair = Pair(*(run_of(dict.fromkeys(tests, outcome)) for outcome in (Outcome.SKIPPED, Outcome.PASSED)))
    lists = derive(PLAN, [pair], run_of({"a::old": Outcome.PASSED, "a::other": Outcome.SKIPPED}))
    assert (lists.f2p, lists.p2p, lists.dropped) == (("a::new",), ("a::old",), {"a::other": "skipped on base"})


@pytest.mark.parametrize(("seconds_after", "f2p"), [(0.01, ("a::new",)), (1.5, ())])
def test_a_runners_own_time_out_counts_only_by_a_wide_margin(seconds_after, f2p):
    before = TestRun((TestResult("a::new", Outcome.SKIPPED, "Failed: Timeout >2.0s", 2),))
    after = TestRun((TestResult("a::new", Outcome.PASSED, "", seconds_after),))
    assert derive(PLAN, [Pair(before, after)], None).f2p == f2p


@pytest.mark.parametrize("own", [Outcome.SKIPPED, Outcome.FAILED, Outcome.PASSED])
def test_w2_an_incidental_f2p_does_not_save_a_change_whose_own_test_does_not_pass(own):
    before = run_of({"a::new": Outcome.FAILED, "a::version": Outcome.FAILED})
    after = run_of({"a::new": own, "a::version": Outcome.PASSED})
    assert only_incidental(PLAN, derive(PLAN, [Pair(before, after)], None), after) == (own is not Outcome.PASSED)


@given(st.integers(1, 200), st.integers(1, 200))
def test_a_spread_has_so_many_distinct_files_and_leaves_no_long_gap(total, size):
    chosen = spread(range(total), size := min(size, total))
    assert len(set(chosen)) == size
    assert all(0 < later - earlier <= total // size + 1 for earlier, later in pairwise([*chosen, total]))
