"""Reading CI, tox and Compose files."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.domain.service import Service, ServiceKind
from swestream_tui.ecosystems.ci import Workflows
from swestream_tui.ecosystems.ci.services import DeclaredServices
from tests.environments.files import WORKFLOW, Files

POSTGRESQL, MYSQL, REDIS = ServiceKind.POSTGRESQL, ServiceKind.MYSQL, ServiceKind.REDIS
GITHUB = """
env: {SHOP_MODE: strict, TOKEN: "${{ secrets.TOKEN }}", PATH: /ci/bin}
jobs:
  docs:
    services: {cache: {image: redis}}
    steps: [{run: sudo apt-get install graphviz && make html}]
  windows:
    runs-on: windows-latest
    steps: [{run: pytest --windows}]
  test:
    strategy: {matrix: {py: [3.9, 3.10], include: [{py: "3.12"}], pg: [14, 16]}}
    services:
      db:
        image: postgres:${{ matrix.pg }}-alpine
        env: {POSTGRES_USER: clerk, POSTGRES_DB: shop}
        ports: ["5433:5432"]
    steps:
      - uses: actions/setup-python@v5
        with: {python-version: "${{ matrix.py }}"}
      - uses: ./.github/actions/check
        with: {folder: tests}
        env: {DATABASE_URL: "postgres://clerk:pw@db:5433/shop"}
"""
ACTION = """
runs:
  steps:
    - run: |
        sudo apt-get update && sudo apt-get install -y libyaml-dev \\
          gettext  # for translations
        python -m pip install -r needs.txt 'psycopg[binary]>=3'
        psql -c 'CREATE EXTENSION IF NOT EXISTS hstore; create database "archive"'
        echo "SHOP_ZONE=north" >> $GITHUB_ENV
        SHOP_SEED=7 pytest ${{ inputs.folder }}
"""


def declared(files):
    return DeclaredServices(Workflows(Files(files))).by_kind


def test_a_workflow_gives_versions_packages_variables_commands_and_servers():
    files = {WORKFLOW: GITHUB, ".github/actions/check/action.yml": ACTION}
    ci, url = Workflows(Files(files)), "postgres://clerk:pw@{}:5433/shop"
    assert ci.versions("python-version") == ["3.9", "3.10", "3.12"]
    assert ci.system_packages == ["libyaml-dev", "gettext"]
    assert "psycopg[binary]>=3" in ci.installed_by("pip")
    assert ci.test_commands == ["pytest tests"]
    assert ci.variables == {
        "SHOP_MODE": "strict",
        "SHOP_ZONE": "north",
        "SHOP_SEED": "7",
        "DATABASE_URL": url.format("db"),
    }
    [found] = declared(files).values()
    env = {"DATABASE_URL": url.format("127.0.0.1")}
    assert found.service == Service(POSTGRESQL, "<17", 5433, ("clerk",), ("archive", "shop"), ("hstore",), env=env)
    assert not found.optional


@pytest.mark.parametrize(
    "path, text, expected",
    [
        (
            ".travis.yml",
            "services: [mysql]\nbefore_script: mysql -e 'create database shop'",
            Service(MYSQL, databases=("shop",)),
        ),
        (
            ".gitlab-ci.yml",
            ".base: {services: [redis:6]}\n"
            "unit: {extends: .base, variables: {CACHE: 'redis://redis:6379/1'}, script: tox}",
            Service(REDIS, env={"CACHE": "redis://127.0.0.1:6379/1"}),
        ),
        (
            ".circleci/config.yml",
            "jobs: {a: {docker: [{image: node}, {image: mariadb, environment: [MYSQL_DATABASE=x]}],"
            " steps: [run: npm test]}}",
            Service(MYSQL, databases=("x",)),
        ),
        ("tox.ini", "[testenv]\ncommands = pytest\n[docker:db]\nimage = postgres:12", Service(POSTGRESQL)),
        (
            WORKFLOW,
            "jobs: {a: {steps: [run: docker run -d -p 6390:6379 redis:7.2, run: go test]}}",
            Service(REDIS, "<8", 6390),
        ),
        (WORKFLOW, "jobs: {a: {steps: [run: sudo systemctl start mysql.service, run: make test]}}", Service(MYSQL)),
        (
            WORKFLOW,
            "jobs: {a: {steps: [{uses: x/setup-postgres@v1, with: {database: shop}}, run: cargo test]}}",
            Service(POSTGRESQL, databases=("shop",)),
        ),
        (
            "docker-compose.yml",
            "x: &own {image: 'shop/store:${TAG:-8.2}'}\nservices:\n  redis-cluster: {image: redis}\n"
            "  redis: {<<: *own, command: '--requirepass pw --tls-port 1 --dir /data'}",
            Service(REDIS, "<9", options=("--requirepass", "pw")),
        ),
    ],
)
def test_each_format_declares_a_server(path, text, expected):
    found = declared({path: text, "tests/test_cache.py": "import redis"})
    assert [(each.service, each.optional) for each in found.values()] == [(expected, False)]


@pytest.mark.parametrize(
    "path, text",
    [
        ("compose.yaml", "services: {db: {image: postgres}}"),
        (".travis.yml", "services: postgresql\nenv: [DB=sqlite, DB=postgres]"),
        (".travis.yml", "services: [postgresql, mysql]"),
        (
            WORKFLOW,
            "jobs: {a: {steps: [run: tox]}, b: {services: {db: postgres}, env: {DB: postgres}, steps: [run: tox]}}",
        ),
    ],
)
def test_a_server_that_the_tests_can_do_without_is_optional(path, text):
    assert declared({path: text})[POSTGRESQL].optional


@pytest.mark.parametrize(
    "text",
    [
        "jobs: [",
        "jobs: &a {b: *a}",
        "jobs: " + "[" * 5000,
        "jobs: !!python/object/apply:os.getcwd []",
        "? [a]\n: b",
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(60)),
    ],
    ids=["cut short", "loop", "deep", "tag", "list as key", "aliases"],
)
def test_a_broken_file_says_nothing(text):
    ci = Workflows(Files({WORKFLOW: text, "compose.yml": text, "tox.ini": text}))
    assert (ci.test_commands, ci.versions("python"), DeclaredServices(ci).by_kind) == ([], [], {})


KEYS = "jobs services steps run uses with env image ports command strategy matrix docker script << POSTGRES_DB PGHOST"
WORDS = ["pytest", "postgres:16", "redis", "./", "1:2", "a'b", "${{ matrix.env }}", "$PGHOST", "docker run", "x\ny", ""]
SHAPES = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
)


@given(st.dictionaries(st.sampled_from(KEYS.split()), SHAPES), SHAPES)
def test_values_of_any_shape_give_only_services_that_can_be_built(job, server):
    job = {"services": {"postgres": server}, **job, "steps": [{"run": "pytest"}, job.get("steps")]}
    text = yaml.dump({**job, "jobs": {"test": job}})
    for found in declared(
        dict.fromkeys((WORKFLOW, ".travis.yml", ".gitlab-ci.yml", ".circleci/config.yml", "compose.yml"), text)
    ).values():
        service = found.service
        assert service.listens_on >= 1024
        assert all(value.isprintable() and "$" not in value for value in service.env.values())
        assert not any(set(name) & set("'\"\n ") for name in service.users + service.databases)
