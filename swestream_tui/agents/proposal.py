"""What both agents with a shell need to know and may say about the way in which tests are run."""

from collections.abc import Mapping

from pydantic import BaseModel, Field

from swestream_tui.agents.runner import ShortText
from swestream_tui.domain.recipe import Runner
from swestream_tui.sandbox.protocol import Command, Session


class Proposal(BaseModel):
    reason: ShortText = Field(description="What was wrong and what you changed, in a sentence or two.")
    possible: bool = True
    test_command: str = Field("", description="Leave it out to keep the command shown.")
    reader: str = Field("", description="Only with a test_command whose reports differ.")

    def runner(self, earlier: Runner | None) -> Runner | None:
        if not self.test_command.strip():
            return earlier
        kept = earlier or Runner("")
        return Runner(self.test_command, self.reader.strip() or kept.reader, kept.before)


async def show_helpers(session: Session, helpers: Mapping[str, str]) -> None:
    await session.run(
        Command('cp -r "$INPUT" /tmp/helpers', 60, {name: text.encode() for name, text in helpers.items()})
    )
