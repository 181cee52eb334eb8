"""The client and the loop against the ways in which model servers differ and fail."""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import asynccontextmanager

import pytest
from pydantic import BaseModel

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import Trouble
from swestream_tui.llm.gateway import Gateway, MeteredModel
from swestream_tui.llm.loop import Assignment, Ending, converse
from swestream_tui.llm.probe import probe_models
from swestream_tui.llm.prompts import Opening, shorten
from swestream_tui.llm.protocol import ModelStopped
from swestream_tui.settings.model import AgentRole, ModelSettings
from swestream_tui.store import runs, spending
from tests.support.model import ModelServer, Raw, answer, calls, error, says

KEY = "sk-secret-0123456789"
GOOD = answer(word="yes")
LONG = "the quick brown fox jumps over the lazy dog " * 500


class Word(BaseModel):
    word: str


class Talk:
    def __init__(self, server, db, settings):
        self.server, self.db, self.activity = server, db, Activity()
        self.settings = ModelSettings(name="scripted", base_url=server.url, **settings)
        self.gateway = Gateway(self.settings)

    async def __call__(self, text="Say yes.", **job):
        account = spending.Account(self.db, "candidate", "review")
        line = MeteredModel(
            self.gateway, self.settings.endpoint(AgentRole.JUDGE), account, self.activity, "judge", "hash"
        )
        job = Assignment(
            lambda room: Opening("Answer.", shorten(text, room)), Word, **{"turns": 9, "seconds": 120, **job}
        )
        return await converse(line, job, self.activity)


@pytest.fixture
def talking(db, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    @asynccontextmanager
    async def start(script, **settings):
        with ModelServer(script) as server:
            talk = Talk(server, db, settings)
            yield talk
            await talk.gateway.aclose()

    return start


CALL = '{"name": "answer", "arguments": {"word": "yes"}}'
DECOY = '{"word": "no"}'
SHAPES = {
    "null content": GOOD,
    "arguments as an object": calls("answer", {"word": "yes"}),
    "a tagged call": says(f"Here.\n<tool_call>\n{CALL}\n</tool_call>"),
    "a fenced call": says(f"```json\n{CALL}\n```"),
    "a listed call": says(f"[TOOL_CALLS] [{CALL}]"),
    "a call in xml": says(
        "<tool_call>\n<function=answer>\n<parameter=word>\nyes\n</parameter>\n</function>\n</tool_call>"
    ),
    "bare arguments": says('{"word": "yes"}'),
    "content in parts": says([{"type": "thinking", "thinking": DECOY}, {"type": "text", "text": CALL}]),
    "reasoning": says(CALL, reasoning=DECOY),
    "reasoning_content": says(CALL, reasoning_content=DECOY),
    "think tags": says(f"<think>{DECOY}</think>{CALL}"),
    "a lone closing tag": says(f"perhaps {DECOY}</think>\n{CALL}"),
    "a quotation first": says(f"The README says to reply {DECOY}, but:\n{CALL}"),
    "no usage": {**GOOD, "usage": None},
    "a lone surrogate": {**GOOD, "content": "\ud83d"},
}


@pytest.mark.parametrize("shape", SHAPES)
async def test_m1_every_shape_of_reply_is_understood(talking, shape):
    async with talking([SHAPES[shape]]) as talk:
        result = await talk()
    assert result.answer == Word(word="yes")
    assert result.tokens_in > 0


UNUSABLE = {
    "nothing": says(None),
    "only reasoning": says(None, reasoning_content=CALL),
    "an unfinished thought": says(f"<think>{CALL}"),
    "a quotation": says(f"The README says {DECOY}, and I wonder."),
    "cut off": calls("answer", '{"word": "y', finish_reason="length"),
    "the wrong fields": answer(verdict="yes"),
    "the wrong tool": calls("python", "{}"),
}


@pytest.mark.parametrize("shape", UNUSABLE)
async def test_m1_an_unusable_reply_is_asked_again_a_bounded_number_of_times(talking, shape):
    async with talking(lambda _: UNUSABLE[shape]) as talk:
        result = await talk()
    assert (result.ending, result.answer, len(talk.server.requests)) == (Ending.UNUSABLE, None, 4)


async def test_m2_broken_arguments_are_never_replayed(talking):
    def script(request):
        if "y-broken" in json.dumps(request):
            return error(400, "invalid JSON in the history")
        return GOOD if len(request["messages"]) > 2 else calls("answer", '{"word": "y-broken')

    async with talking(script) as talk:
        assert (await talk()).answer.word == "yes"
    assert len(talk.server.requests) == 2


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        error(400, "registry.ollama.ai/library/gemma does not support tools"),
        error(500, "tools param requires --jinja flag"),
        says("I am a helpful assistant."),
    ],
)
async def test_a_server_without_tool_calls_is_served_as_text(talking, refusal):
    async with talking(lambda request: refusal if "tools" in request else says(CALL)) as talk:
        assert (await talk()).answer.word == "yes"
        asked = len(talk.server.requests)
        assert (await talk("Again.")).answer.word == "yes"
    assert len(talk.server.requests) == asked + 1
    assert '"name": "answer"' in talk.server.requests[-1]["messages"][0]["content"]


async def test_an_error_that_only_mentions_tools_leaves_native_calls_on(talking):
    async with talking([error(503, "the tool router is restarting"), GOOD]) as talk:
        with pytest.raises(Trouble):
            await talk()
        assert (await talk()).answer
    assert all("tools" in request for request in talk.server.requests)


@pytest.mark.parametrize(
    "overflow",
    [
        error(400, "too long", code="context_length_exceeded"),
        error(400, "request exceeds the available size", type="exceed_context_size_error", code=400),
        Raw(400, {"object": "error", "message": "This model's maximum context length is 2048 tokens."}),
    ],
)
async def test_m3_an_overflow_shrinks_the_prompt(talking, overflow):
    async with talking(lambda request: overflow if len(json.dumps(request)) > 8000 else GOOD) as talk:
        result = await talk(LONG)
    assert (result.answer.word, result.turns) == ("yes", 1)


async def test_m3_a_prompt_that_cannot_shrink_ends_clearly(talking):
    async with talking(lambda _: error(400, "maximum context length is 8 tokens")) as talk:
        result = await talk(LONG)
    assert result.ending is Ending.OVERFLOW
    assert "maximum context length is 8 tokens" in result.problem


async def test_m3_a_rate_limit_is_waited_out(talking):
    async with talking([error(429, "slow down", {"Retry-After": "0.3"}), GOOD]) as talk:
        started = time.monotonic()
        assert (await talk()).turns == 1
        assert time.monotonic() - started >= 0.3


@pytest.mark.parametrize(
    "fault", [error(429, "later", {"Retry-After": "3600"}), error(503, "loading"), Raw(200, "<html>a proxy</html>")]
)
async def test_a_passing_fault_is_trouble(talking, fault):
    async with talking([fault, GOOD]) as talk:
        with pytest.raises(Trouble, match="scripted at http"):
            await talk()
        assert (await talk()).answer


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (error(429, "You exceeded your quota", code="insufficient_quota"), "quota is spent"),
        (error(401, f"Incorrect API key provided: {KEY}"), r"check \$OPENAI_API_KEY"),
        (error(404, "no such model"), "check model.name"),
    ],
)
async def test_m3_model_work_stops_once_and_the_key_stays_secret(talking, db, refusal, cause):
    async with talking([refusal, GOOD]) as talk:
        for _ in range(2):
            with pytest.raises(ModelStopped, match=cause) as stopped:
                await talk()
    (event,) = await runs.events(db)
    assert talk.server.keys == [f"Bearer {KEY}"]
    assert KEY not in event.message + str(stopped.value) + talk.activity.drain()


async def test_m4_an_answer_to_a_silently_truncated_prompt_is_not_used(talking):
    def script(request):
        tokens = len(json.dumps(request)) // 4
        reply = answer(word="unread" if tokens > 1500 else "read")
        return {**reply, "usage": {"prompt_tokens": tokens if tokens <= 1500 else 400, "completion_tokens": 5}}

    async with talking(script) as talk:
        assert (await talk(LONG)).answer.word == "read"


async def test_calls_are_charged_and_the_cap_stops_them(talking, db):
    reply = {**GOOD, "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}
    async with talking(lambda _: reply, input_price=500, output_price=1000, cost_cap=1) as talk:
        await talk("one")
        await talk("two")
        with pytest.raises(ModelStopped, match=r"cap of \$1 "):
            await talk("three")
        assert (await talk("one")).answer, "an answer already paid for is still given"
    charged = {"review": spending.Spending(2, 2000, 200, 1.2)}
    assert await spending.totals(db) == await spending.of_candidate(db, "candidate") == charged


async def test_no_more_calls_are_in_flight_than_allowed(talking):
    in_flight, most = [], []

    def script(_):
        in_flight.append(1)
        time.sleep(0.05)
        most.append(len(in_flight))
        in_flight.pop()
        return GOOD

    async with talking(script, concurrency=2) as talk:
        await asyncio.gather(*(talk(f"question {number}") for number in range(6)))
    assert len(most) == 6
    assert max(most) <= 2


async def test_objections_tokens_and_time_end_a_conversation(talking):
    async def never(_):
        return "Not that word."

    async def slow(_):
        await asyncio.sleep(600)

    async with talking(lambda _: GOOD) as talk:
        refused = await talk("one", check=never)
        assert (refused.ending, refused.turns) == (Ending.OBJECTIONS, 3)
        assert "Not that word." in talk.server.requests[-1]["messages"][-1]["content"]
        assert (await talk("two", check=never, tokens=10)).ending is Ending.TOKENS
        assert (await talk("three", check=never, turns=2)).ending is Ending.TURNS
        assert (await talk("four", check=slow, seconds=0.2)).ending is Ending.TIME


async def test_each_model_is_probed_and_a_key_goes_only_to_its_own_server(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer([GOOD]) as first, ModelServer([error(401, "who are you")]) as second:
        settings = ModelSettings(name="one", base_url=first.url, reviewer={"name": "two", "base_url": second.url})
        good, bad = await probe_models(settings, tmp_path)
    assert (good.passed, bad.passed, bad.subject) == (True, False, "model (reviewer)")
    assert (first.keys, second.keys) == ([f"Bearer {KEY}"], ["Bearer none"])
    assert second.requests[0]["model"] == "two"


def test_openai_is_not_imported_until_a_model_is_called():
    code = "import sys, swestream_tui.stages, swestream_tui.llm.probe; print('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


async def once_more(word):
    """A check that costs a conversation one more turn for each answer but `yes`."""
    return "" if word.word == "yes" else "Not that word."


async def solve(talk, **job):
    """A conversation on a solver's terms: it has no typed answer, and is never trimmed."""
    model = await talk.gateway.model(talk.settings)
    job = Assignment(lambda _: Opening("Work.", "Go."), None, turns=9, seconds=120, trim=False, **job)
    return await converse(model, job, talk.activity)


@pytest.mark.parametrize(
    ("refused", "message", "kept"),
    [
        ({"top_p"}, "`temperature` and `top_p` cannot both be specified for this model.", {"temperature"}),
        ({"top_p", "temperature"}, "Unsupported parameter: '{}' is not supported with this model.", set()),
    ],
)
async def test_p1_a_sampling_parameter_that_is_refused_is_dropped(talking, db, refused, message, kept):
    def script(request):
        return next((error(400, message.format(name)) for name in sorted(refused & request.keys())), GOOD)

    async with talking(script) as talk:
        assert (await talk(sampling={"temperature": 1.0, "top_p": 0.95, "seed": None})).answer
    assert talk.server.requests[-1].keys() - {"model", "messages", "tools"} == kept
    assert "refuses top_p" in " ".join(event.message for event in await runs.events(db))


def _call(**more):
    return {"id": "x", "type": "function", "function": {"name": "answer", "arguments": '{"word":"no"}'}, **more}


ORIGINALS = {
    "gemini": {"tool_calls": [_call(extra_content={"google": {"thought_signature": "c2ln"}})]},
    "openrouter": {"tool_calls": [_call()], "reasoning_details": [{"type": "reasoning.encrypted", "data": "ZQ=="}]},
    "deepseek": {"tool_calls": [_call()], "reasoning_content": ""},
    "vllm": {"tool_calls": [_call()], "reasoning": "Hmm."},
    "kimi": {"tool_calls": [_call(id="functions.answer:0")], "reasoning_content": "Hmm."},
}


@pytest.mark.parametrize("server", ORIGINALS)
async def test_p2_a_reply_goes_back_as_it_came_even_after_a_restart(talking, server):
    original = {"role": "assistant", "content": None, **ORIGINALS[server]}
    async with talking([original, error(503, "down"), GOOD]) as talk:
        with pytest.raises(Trouble):
            await talk(check=once_more)
        await talk.gateway.aclose()
        result = await talk(check=once_more)
    for request in talk.server.requests[1:]:
        assert request["messages"][2] == original
        assert request["messages"][3]["tool_call_id"] == original["tool_calls"][0]["id"]
    assert result.messages[2].keys() <= {"role", "content", "reasoning_content", "tool_calls"}
    assert result.messages[2]["tool_calls"][0].keys() == {"id", "type", "function"}


async def test_p2_every_turn_has_reasoning_content_once_the_server_has_sent_it(talking):
    script = [calls("answer", "{broken", reasoning_content="Hmm."), answer(word="no"), GOOD]
    async with talking(script) as talk:
        await talk(check=once_more)
    assert [each["reasoning_content"] for each in talk.server.requests[-1]["messages"][2::2]] == ["", ""]


@pytest.mark.parametrize(("api", "refusals"), [("auto", 1), ("responses", 0)])
async def test_p3_a_model_that_takes_tools_only_through_the_responses_api(talking, api, refusals):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "ZQ=="}

    def call(word):
        return {"type": "function_call", "call_id": word, "name": "answer", "arguments": json.dumps({"word": word})}

    def script(request):
        if "messages" in request:
            return error(400, "Function tools are not supported in /v1/chat/completions. Please use /v1/responses.")
        output = [thought, call("no" if len(request["input"]) == 2 else "yes")]
        usage = {"input_tokens": 100 * len(request["input"]), "output_tokens": 7}
        return Raw(200, {"status": "completed", "error": None, "output": output, "usage": usage})

    async with talking(script, api=api, extra_body={"reasoning_effort": "low"}) as talk:
        result = await talk(check=once_more)
    last = talk.server.requests[-1]
    assert (result.answer.word, result.tokens_in, result.tokens_out) == ("yes", 700, 14)
    assert talk.server.paths == [*["/v1/chat/completions"] * refusals, "/v1/responses", "/v1/responses"]
    assert last["input"][2:4] == [thought, call("no")]
    assert (last["input"][4]["type"], last["input"][4]["call_id"]) == ("function_call_output", "no")
    assert (last["store"], last["reasoning"], last["tools"][0]["name"]) == (False, {"effort": "low"}, "answer")


async def test_p4_a_prompt_whose_count_stops_growing_is_not_answered(talking):
    unread = []

    def ollama(request):
        """It keeps the system message, and as many of the newest as fit."""
        system, *rest = request["messages"]
        while len(json.dumps([system, *rest])) // 4 > 400:
            del rest[0]
        if "Say yes." not in json.dumps(rest):
            unread.append(request)
        usage = {"prompt_tokens": len(json.dumps([system, *rest])) // 4, "completion_tokens": 9}
        return {**answer(word="yes" if unread else "no"), "usage": usage}

    async def wordy(word):
        return "" if word.word == "yes" else "try it once more " * 20

    async with talking(ollama) as talk:
        job = {"check": wordy, "objections": 9, "trim": False}
        result = await talk("Say yes. " * 60, context_tokens=400, **job)
        assert (result.ending, result.answer, len(unread)) == (Ending.OVERFLOW, None, 1)
        with pytest.raises(ModelStopped, match="Give it a context of 100,000"):  # So a rollout uses no attempt.
            await talk("Say yes. " * 60, **job)
        talk.server.script = lambda _: {**answer(word="yes"), "usage": {"prompt_tokens": 900}}
        assert (await talk("Say yes. " * 60, **job)).answer, "the unread request's answer was replayed"


NOT_ANSWERS = {
    "endless tokens": (
        Raw(200, '{"choices": [{"message": {"content": "a"}}], "usage": {"prompt_tokens": 1e999}}'),
        "no chat completion",
    ),
    "an error in a 200": (Raw(200, {"error": {"code": 502, "message": "provider down"}}), "provider down"),
    "an error in a choice": (says("Done", finish_reason="error"), "middle of its reply"),
    "a refusal": (says(None, refusal="I cannot help."), "I cannot help"),
    "a content filter": (says("Done", finish_reason="content_filter"), "content filter"),
    "moderation": (error(403, "This model requires moderation, and your input was flagged"), "flagged"),
    "throttling": (error(429, "Too many tokens, please wait", {"Retry-After": "3600"}), "Too many tokens"),
    "a low rate limit": (error(429, "Request too large on tokens per min"), "too large"),
}


@pytest.mark.parametrize("kind", NOT_ANSWERS)
async def test_p5_what_is_no_answer_is_never_a_solvers_ending(talking, kind):
    reply, cause = NOT_ANSWERS[kind]
    async with talking([reply, reply, calls("bash", "{}"), reply]) as talk:
        for _ in range(3):
            with pytest.raises(Trouble, match=cause):
                await solve(talk)
    assert all("tools" in request for request in talk.server.requests)


async def test_p5_a_refusal_is_charged_for_and_not_replayed(talking, db):
    async with talking([says(None, refusal="I cannot help."), GOOD]) as talk:
        assert (await talk()).problem == "was refused: I cannot help."
        assert (await talk()).answer
    assert (await spending.totals(db))["review"].calls == 2


async def test_p6_thinking_is_counted_and_cached_input_is_priced_apart(talking, db):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1500}
    usage["prompt_tokens_details"] = {"cached_tokens": 800}
    async with talking([{**GOOD, "usage": usage}], input_price=10, cached_input_price=1, output_price=20) as talk:
        await talk()
    assert await spending.totals(db) == {"review": spending.Spending(1, 1000, 500, 0.0128)}
