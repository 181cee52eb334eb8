"""A real llama.cpp server with a model too weak for the job.

Start `llama-server --jinja -c 4096 -m MODEL.gguf`, set LLAMA_URL to its /v1 address, and run pytest with `-m optional`.
"""

import os

import pytest

from swestream_tui.llm.gateway import Gateway
from swestream_tui.llm.protocol import ChatRequest, Overflow
from swestream_tui.llm.tools import BASH
from swestream_tui.settings.model import ModelSettings
from swestream_tui.store import spending
from tests.agents import project
from tests.support.model import ModelServer, agreeable

pytestmark = pytest.mark.optional
MISLEADING = (
    "`mean` is wrong for an empty list\n\n"
    "Calling `mean([])` raises ZeroDivisionError, which ends a report as soon as one of its groups is empty. "
    "It should raise ValueError for an empty list of values instead, and must never return a number for it."
)


@pytest.fixture
def url():
    assert "LLAMA_URL" in os.environ, __doc__
    return os.environ["LLAMA_URL"]


async def test_the_protocol_holds(url):
    settings = ModelSettings(name="small", base_url=url, extra_body={"max_tokens": 2})
    gateway = Gateway(settings)
    model = await gateway.model(settings)
    cut = await model.complete(ChatRequest([{"role": "user", "content": "Count from one to twenty."}], [BASH]))
    with pytest.raises(Overflow):
        await model.complete(ChatRequest([{"role": "user", "content": "word " * 50_000}], [BASH]))
    await gateway.aclose()
    assert ("cut off" in cut.fault, cut.tokens_out, cut.calls) == (True, 2, ())


async def test_a_weak_reviewer_ends_in_a_clear_message_and_accepts_no_bad_task(url, history, swestream, db):
    """The other roles are scripted to let the task through, and its statement contradicts its tests."""
    project.start(history, ["mean"])
    commit = project.fix(history, "mean", message=MISLEADING)
    real = {"name": "small", "base_url": url, "extra_body.max_tokens": 250, "extra_body.temperature": 0}
    flags = [part for key, value in real.items() for part in ("--set", f"model.reviewer.{key}={value}")]
    flags += ["--set", "validate.pairs=1", "--set", "limits.failed_reviews=1"]
    with ModelServer(agreeable) as server:
        swestream("run", "--headless", history.path, *server.flags, *flags, code=None)
    (row,) = (row for row in swestream.rows() if row["merge_commit"] == commit)
    calls = sum(use.spending.calls for use in await spending.uses(db, row["id"]) if use.model == "small")
    print(f"{calls} calls, {row['state']}: {row['reason']}")
    assert row["state"] in ("held", "rejected")
    assert len(row["reason"].split()) >= 3
    assert 1 <= calls <= 6
