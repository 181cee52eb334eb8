import pytest

from tests.ecosystems.rig import open_rig

pytest.register_assert_rewrite(
    *(f"tests.ecosystems.{name}" for name in ("caching", "conformance", "failing_fast", "gaming", "node_conformance"))
)
NEEDED_FIELDS = {
    "test_w1_the_whole_suite_guards_distant_code": "distant",
    "test_w1_a_fix_that_breaks_distant_code_is_noticed": "distant_damage",
}


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with open_rig(tmp_path_factory.mktemp("workspace")) as opened:
        yield opened


def pytest_generate_tests(metafunc):
    for argument, field in (("crash", "crashes"), ("cheat", "cheats"), ("variant", "variants")):
        if argument in metafunc.fixturenames and hasattr(metafunc.module, "CASE"):
            patches = getattr(metafunc.module.CASE, field)
            # The exported script is the one that the command runs, so one cheat a language shows that it is whole.
            repeats = "by_the_exported_script_a_cheat" in metafunc.function.__name__
            cases = [
                pytest.param(patch, id=name, marks=[pytest.mark.optional] if repeats and number else [])
                for number, (name, patch) in enumerate(patches.items())
            ]
            metafunc.parametrize(argument, cases)


def pytest_collection_modifyitems(items):
    """A language has no test for what its case leaves out, where pytest would report a skip."""
    items[:] = [item for item in items if not item.name.endswith("_resolved[NOTSET]") and has_input(item)]


def has_input(item):
    field = NEEDED_FIELDS.get(item.name)
    return not field or getattr(item.module.CASE, field)
