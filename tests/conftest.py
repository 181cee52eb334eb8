import os

import pytest
from hypothesis import settings as property_settings

from swestream_tui.settings import load_settings
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace
from tests.support.cli import Cli
from tests.support.history import History

property_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
property_settings.load_profile("seeded")

# No test may reach the user's own workspace, model or GitHub account.
for name in list(os.environ):
    if name.startswith(("SWESTREAM_", "OPENAI_")) or name in ("GITHUB_TOKEN", "GH_TOKEN"):
        del os.environ[name]


SANDBOX_FIXTURES = {"services", "sample"}


@pytest.hookimpl(tryfirst=True)  # Before `-m` reads the marks.
def pytest_collection_modifyitems(config, items):
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else ()
        fixtures = set(item.fixturenames).difference(parameters)
        if fixtures & SANDBOX_FIXTURES or ("rig" in fixtures and item.path.parent.name == "ecosystems"):
            item.add_marker("sandbox")
    if "optional" not in config.option.markexpr:
        items[:] = [item for item in items if not item.get_closest_marker("optional")]


@pytest.fixture
def workspace(tmp_path):
    made = Workspace.at(tmp_path / "workspace")
    made.create()
    return made


@pytest.fixture
def settings(workspace):
    return load_settings(workspace.settings_file, ["sandbox.base_image=bootstrap"])


@pytest.fixture
async def db(workspace):
    async with open_database(workspace.database) as database:
        yield database


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "project")


@pytest.fixture
def swestream(workspace):
    return Cli(workspace.path)
