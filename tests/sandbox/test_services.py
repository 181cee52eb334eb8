"""Real servers in offline sandboxes. Each program is a download, so these are optional."""

import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import Trouble
from swestream_tui.domain.outcome import Outcome
from swestream_tui.domain.recipe import Layer, Recipe, TestPlan
from swestream_tui.domain.service import BROWSER, Service, ServiceKind
from swestream_tui.domain.spec import TaskSpec
from swestream_tui.experiments.trials import LATER
from swestream_tui.grading import Exam, Grader
from swestream_tui.sandbox.protocol import Command
from swestream_tui.sources.mirror import Mirror

pytestmark = pytest.mark.optional

READER = "def read(report):\n    return [(file.name, 'passed') for file in report.iterdir()]\n"
SHOP = {"users": ("clerk",), "databases": ("shop",), "env": {"SHOP": "shop"}}
SERVERS = {
    "postgresql": (
        Service(ServiceKind.POSTGRESQL, extensions=("hstore",), **SHOP),
        "psql postgresql://clerk:any@localhost/$SHOP -c \"create table t as select 'a=>42'::hstore -> 'a'\"",
        "psql $SHOP -Atc 'table t'",
    ),
    "mysql": (
        Service(ServiceKind.MYSQL, port=3307, **SHOP),
        "mysql -h 127.0.0.1 -P 3307 -u clerk -pany $SHOP -e 'create table t as select 42'",
        "mysql -h 127.0.0.1 -P 3307 $SHOP -Ne 'select * from t'",
    ),
    "redis": (Service(ServiceKind.REDIS), "redis-cli set t 42 && redis-cli save", "redis-cli get t"),
    "redis-8": (
        Service(ServiceKind.REDIS, "<9"),
        "redis-cli hsetex t fields 1 a 42 && redis-cli save",
        "redis-cli hget t a",
    ),
}


@pytest.fixture
def task(services, history, limits):
    async def task(command, *declared):
        commit, mirror = history.commit("Start", {"README": "Shop\n"}), Mirror(history.path / ".git")
        recipe = Recipe("given", (), (), Layer("install", ""), services=declared)
        image = await services.runtime.images.build(recipe, commit, lambda: mirror.testbed(commit), limits, Activity())
        plan = TestPlan(f'{command} && touch "$REPORT/works"', {"reader.py": READER}, unprivileged=True)
        words = dict.fromkeys(("id", "repo", "language", "licence", "merge_commit", "statement", "fix", "image_id"), "")
        lists = {"test_patches": (), "f2p": ("works",), "p2p": (), "versions": ()}
        numbers = {"merged_at": 0, "time_limit": 120, "grader_version": 2}
        return TaskSpec(
            base_commit=commit, plan=plan, recipe=recipe, image=image, limits=limits, **words | lists | numbers
        )

    return task


@pytest.mark.parametrize("name", SERVERS)
async def test_a_server_is_there_for_the_tests_on_any_date_and_for_a_solver(services, task, limits, name):
    service, write, read = SERVERS[name]
    spec = await task(f"{write} && {read} | grep -x 42", service)
    grader = Grader(services.runtime.sandbox, spec.image, limits, 120, Activity())
    for offset in (0, LATER):
        run = await grader.run(Exam(spec.base_commit, spec.plan, clock_offset=offset))
        assert run.outcomes == {"works": Outcome.PASSED}, run.output
    async with services.runtime.start(spec) as episode:
        assert (await episode.run(Command(write, 120))).exit_code == 0
        assert (await episode.run(Command(read, 120))).output == "42\n"
        assert await episode.patch() == b""
    stranger = Command(
        'setpriv --reuid=4321 --regid=4321 --clear-groups bash -lc "$DO"', 120, env={"DO": f"{write} && {read}"}
    )
    result = await services.runtime.sandbox.run(spec.image, stranger, limits, Activity())
    assert result.output.endswith("42\n"), result.output


async def test_a_server_that_does_not_come_up_grades_nothing_and_says_why(services, task):
    spec = await task("true", Service(ServiceKind.REDIS, options=("--colour", "blue")))
    with pytest.raises(Trouble, match=r"redis did not come up on port 6379: it ended .*colour"):
        await services.runtime.grade(spec, "")


async def test_the_browser_runs_a_page_for_a_user_with_no_account(services, task):
    page = "data:text/html,<script>document.write(6*7)</script>"
    spec = await task(f"\"$CHROME_BIN\" --dump-dom '{page}' | grep 42", BROWSER)
    assert (await services.runtime.grade(spec, "")).resolved
