from tests.ecosystems.caching import *  # noqa: F403
from tests.ecosystems.node_case import node_case
from tests.ecosystems.node_conformance import *  # noqa: F403

CASE = node_case("mocha", {"mocha": "^10", "typescript": "^5.6"}, "2024-10-10", typescript=True)


def test_dependencies_are_those_of_the_date_without_the_linter(task, rig):
    versions = rig.shell(task.image, task.change.recipes[0].versions).split("\n")
    assert {"mocha@10.7.3", "typescript@5.6.2"} <= set(versions)
    assert not [line for line in versions if line.startswith("xo@")]
