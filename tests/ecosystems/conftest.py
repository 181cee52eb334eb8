import pytest

from tests.ecosystems.rig import open_rig

pytest.register_assert_rewrite(
    "tests.ecosystems.conformance", "tests.ecosystems.gaming", "tests.ecosystems.node_conformance"
)


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with open_rig(tmp_path_factory.mktemp("workspace")) as opened:
        yield opened


def pytest_generate_tests(metafunc):
    for argument, field in (("crash", "crashes"), ("cheat", "cheats"), ("variant", "variants")):
        if argument in metafunc.fixturenames and hasattr(metafunc.module, "CASE"):
            patches = getattr(metafunc.module.CASE, field)
            metafunc.parametrize(argument, patches.values(), ids=list(patches))


def pytest_collection_modifyitems(items):
    """A language with no cheats or no variants has no such test, where pytest would report a skip."""
    items[:] = [item for item in items if not item.name.endswith("_resolved[NOTSET]")]
