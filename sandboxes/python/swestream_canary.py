"""Runs the tests of test_swestream.py, which must fail, through the same pytest that has just run the project's."""

import os
import pathlib

FILE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "test_swestream.py")


def run(pytest, session):
    for item in items_of(pytest, module_in(pytest, session)):
        item.fixturenames[:] = []  # The project's automatic fixtures may be slow, or fail for a stranger.
        session.config.hook.pytest_runtest_protocol(item=item, nextitem=None)


def module_in(pytest, session):
    if hasattr(session, "path"):
        return pytest.Module.from_parent(session, path=pathlib.Path(FILE))
    path = type(session.fspath)(FILE)
    if hasattr(session, "from_parent"):
        return pytest.Module.from_parent(session, fspath=path)
    module = pytest.Module(path, session)
    module._nodeid = path.basename  # pytest 3 gives no id to a file outside the project.
    return module


def items_of(pytest, node):
    if isinstance(node, pytest.Item):
        return [node]
    return [item for child in node.collect() for item in items_of(pytest, child)]
