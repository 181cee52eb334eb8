from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.resources import Limits, Usage
from swestream_tui.domain.status import HostLoad
from swestream_tui.engine.admission import Admission
from swestream_tui.engine.profiles import Profiles, UsageWatcher
from swestream_tui.settings.machine import GIB, EngineSettings, SandboxSettings

CALM = HostLoad(cpu=1, memory=0.3, disk_free=100 * GIB)
SHARES = st.floats(0, 1)


def feed(admission, load, ticks):
    decisions = (admission.observe(load) for _ in range(ticks * EngineSettings().tick_samples))
    return list(filter(None, decisions))


def fresh(clock=lambda: 0):
    return Admission(EngineSettings(), 8, clock)


def test_cores_that_our_own_work_fills_are_no_pressure():
    assert feed(fresh(), CALM, 50) == []


@pytest.mark.parametrize(
    ("pressure", "cause", "floor"),
    [
        ({"contention": 0.6}, "other programs use 60% of the CPUs", 1),
        ({"memory": 0.9}, "memory is 90% full", 0),
        ({"network": 1}, "the network is 100% busy", 1),
        ({"disk_free": GIB}, "only 1.0 GiB of disk is free", 0),
    ],
)
def test_lasting_pressure_halves_intake_and_names_its_cause(pressure, cause, floor):
    admission, load = fresh(), replace(CALM, **pressure)
    assert feed(admission, load, 2) == []
    assert feed(admission, load, 1) == [f"intake 8 -> 4: {cause}"]
    feed(admission, load, 30)
    assert (admission.intake, admission.slowed) == (floor, cause)


def test_intake_stays_down_while_the_load_hovers_below_the_threshold():
    admission = fresh()
    feed(admission, replace(CALM, memory=0.9), 3)
    assert feed(admission, replace(CALM, memory=0.8), 50) == []


def test_pressure_that_never_ends_still_lets_one_candidate_through():
    now = [0]
    admission = fresh(lambda: now[0])
    feed(admission, replace(CALM, memory=1), 30)
    assert not admission.admits(0)
    now[0] = EngineSettings().stall_seconds
    assert (admission.admits(0), admission.admits(1)) == (True, False)
    admission.admitted()
    assert not admission.admits(0)


@given(
    st.lists(
        st.tuples(
            st.builds(HostLoad, contention=SHARES, memory=SHARES, disk_free=st.integers(0, 2**37)), st.integers(1, 9)
        )
    )
)
def test_after_any_history_a_calm_host_gets_full_intake_back(spells):
    admission = fresh()
    for load, ticks in spells:
        feed(admission, load, ticks)
        assert 0 <= admission.intake <= admission.slots
        assert bool(admission.slowed) == (admission.intake < admission.slots)
    feed(admission, CALM, 20)
    assert (admission.intake, admission.slowed) == (8, "")


@pytest.mark.parametrize(
    ("windows", "grown"),
    [
        ([Usage(cpus=4)] * 2, (5, 0)),
        ([Usage(memory=8 * GIB)] * 2, (0, 10 * GIB)),
        ([Usage(4, 8 * GIB), Usage(1, GIB), Usage(4, 8 * GIB)], (0, 0)),
    ],
)
def test_only_two_windows_in_a_row_at_a_limit_raise_it(windows, grown):
    now = [0]
    watcher = UsageWatcher(Profiles(SandboxSettings(), 64, 256 * GIB), 10, lambda: now[0])
    for usage in windows:
        now[0] += 10
        watcher.observe(usage, Limits(4, 8 * GIB, GIB))
    assert (watcher.cpus, watcher.memory) == grown


async def test_limits_are_clamped_to_the_host(db):
    limits = await Profiles(SandboxSettings(), 2, 5 * GIB).limits(db, "o/a", StageName.TESTS)
    assert (limits.cpus, limits.memory) == (2, 4 * GIB)
