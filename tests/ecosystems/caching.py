"""For the languages whose runs share what they compile. Their conformance modules import this too."""

from swestream_tui.grading.compile_cache import CompileCache


def test_a_compile_cache_changes_no_outcome_and_spares_compiling_the_same_code(case, task, rig):
    def outcomes(solution):
        run = rig.run(task.image, task.change, solution, cache=cache)
        return [run.outcome(test) for test in listed]

    cache, listed = CompileCache(), (case.behaviour, case.new_name, *case.neighbours)
    assert outcomes(task.change.fix) == list(map(task.after.outcome, listed))
    assert outcomes("") == list(map(task.before.outcome, listed))
    compiled = cache.parts
    assert outcomes(task.change.fix) == list(map(task.after.outcome, listed))
    # Before the fix, the C project compiles only its tests, in the command that links them.
    assert len(compiled) == (1 if case.language == "c" else 2)
    assert sum(map(len, cache.parts[len(compiled) :])) < len(compiled[0]) / 10
