"""The two tools: a shell in a sandbox, and the typed answer."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from swestream_tui.activity import Activity
from swestream_tui.domain.text import plain
from swestream_tui.llm.prompts import shorten
from swestream_tui.llm.protocol import Tool
from swestream_tui.llm.replies import ANSWER
from swestream_tui.sandbox.protocol import Command, Session

BASH = Tool(
    "bash",
    "Run a bash command in /testbed. Each call is a new shell: files last, but variables and processes do not.",
    {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]},
)
EPISODE_BASH = Tool(
    BASH.name,
    "Run a bash command. You start in /testbed. Files, the working folder and variables last; processes do not.",
    BASH.parameters,
)
_REPEATS_RUN = 2
"""How often in a row the same command is run."""
_REPEATS_UNTIL_STUCK = 4


@dataclass
class Shell:
    """Runs the model's commands in a sandbox, and notices when it only repeats itself."""

    session: Session
    seconds: float = 600
    """For one command."""
    output: int = 10_000
    """The most characters of a command's output that the model is shown."""
    tool: Tool = BASH
    """How the shell is described to the model."""
    _last: str = ""
    _repeats: int = 0

    @property
    def stuck(self) -> bool:
        return self._repeats >= _REPEATS_UNTIL_STUCK

    async def run(self, arguments: dict[str, Any], activity: Activity) -> str:
        command = arguments.get("command")
        if not isinstance(command, str) or not command.strip() or "\0" in command:
            return 'Nothing was run: bash takes {"command": "..."}.'
        self._repeats = self._repeats + 1 if command.strip() == self._last else 1
        self._last = command.strip()
        activity.log(f"$ {command}\n")
        if self._repeats > _REPEATS_RUN:
            activity.log("(not run again)\n")
            return "Not run: you have just run this very command twice. Do something else."
        result = await self.session.run(Command(command, self.seconds))
        status = f"stopped after {self.seconds:g} s" if result.exit_code is None else f"exit {result.exit_code}"
        activity.log(f"[{status}]\n")
        return f"{shorten(plain(result.output).rstrip(), self.output)}\n[{status}]".lstrip("\n")


def answer_tool(answer: type[BaseModel]) -> Tool:
    schema = answer.model_json_schema()
    return Tool(ANSWER, "Give your final answer.", _simplified(schema, schema.get("$defs", {})))


def _simplified(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """The schema without references, which several servers cannot follow, or titles, which only cost tokens."""
    if "$ref" in schema:
        schema = {**definitions[schema["$ref"].rpartition("/")[2]], **schema}
    simple = {key: value for key, value in schema.items() if key not in ("$ref", "$defs", "title", "default")}
    if "properties" in simple:
        simple["properties"] = {name: _simplified(part, definitions) for name, part in simple["properties"].items()}
    if "items" in simple:
        simple["items"] = _simplified(simple["items"], definitions)
    return simple
