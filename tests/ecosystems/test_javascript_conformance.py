from tests.ecosystems.node_case import node_case
from tests.ecosystems.node_conformance import *  # noqa: F403

CASE = node_case("node:test", {}, "2024-10-10")
