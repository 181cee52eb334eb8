"""The loop with a real sandbox behind its shell, and the trimming that keeps a conversation within its context."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.activity import Activity
from swestream_tui.domain.resources import Limits
from swestream_tui.llm.gateway import MeteredModel
from swestream_tui.llm.history import History
from swestream_tui.llm.loop import Assignment, Ending, converse
from swestream_tui.llm.prompts import Opening
from swestream_tui.llm.protocol import Call, ChatRequest, Reply
from swestream_tui.llm.replies import read_reply
from swestream_tui.llm.tools import BASH, Shell
from swestream_tui.services import open_services
from swestream_tui.settings.model import Endpoint
from swestream_tui.store.spending import Account
from tests.support.model import ModelServer, bash

pytestmark = pytest.mark.sandbox


async def test_long_output_is_cut_and_a_repeated_command_ends_the_conversation(workspace, settings, db):
    activity, limits = Activity(), Limits(1, 2**29, 2**30)
    with ModelServer([bash("seq 30000"), *[bash("echo again >>/tmp/runs; wc -l </tmp/runs")] * 9]) as server:
        async with open_services(workspace, settings, db) as services:
            endpoint = Endpoint(name="scripted", base_url=server.url)
            line = MeteredModel(services.gateway, endpoint, Account(db, "one", "tests"), activity, "tests", "hash")
            async with services.runtime.sandbox.open(
                await services.runtime.images.base(limits, activity), limits, activity
            ) as session:
                job = Assignment(lambda _: Opening("Work.", "Go."), None, turns=20, seconds=600, shell=Shell(session))
                result = await converse(line, job, activity)
    long, *repeats = (message["content"] for message in result.messages if message["role"] == "tool")
    assert (long[:4], long[-14:], len(long) < 10_100) == ("1\n2\n", "30000\n[exit 0]", True)
    assert [text[:7] for text in repeats] == ["1\n[exit", "2\n[exit", "Not run", "Not run"]
    assert result.ending is Ending.REPEATING


@given(st.lists(st.integers(0, 9000), min_size=1, max_size=30), st.integers(2000, 20_000))
def test_a_trimmed_history_fits_and_keeps_each_result_with_its_call(sizes, room):
    history = History(lambda _: Opening("Work.", "Go."), room, 0.5)
    for number, size in enumerate(sizes):
        history.add(Reply(calls=(Call("bash", {"command": f"step {number}"}),)), ["x" * size])
    system, user, *turns = history.fitted()
    assert [system, user, turns[-2]] == [*history.whole[:2], history.whole[-2]]
    assert [call["tool_calls"][0]["id"] for call in turns[::2]] == [result["tool_call_id"] for result in turns[1::2]]
    assert sum(len(message["content"]) for message in turns) <= room


@given(st.text(), st.text('abc {}[]"\\\n'))
def test_a_call_written_as_text_is_read_back_whatever_it_holds(command, chatter):
    call = json.dumps({"name": "bash", "arguments": {"command": command}})
    body = {"choices": [{"message": {"content": f"{chatter}\n<tool_call>\n{call}\n</tool_call>"}}]}
    assert read_reply(body, ChatRequest([], [BASH])).calls == (Call("bash", {"command": command}),)
