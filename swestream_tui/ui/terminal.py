"""Lending the terminal to another program, such as a shell or the user's editor."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from textual.app import App, SuspendNotSupported

from swestream_tui.domain.errors import InputError

T = TypeVar("T")


async def lend(app: App[Any], program: Callable[[], T]) -> T:
    """Runs `program` in a thread while the app is off the screen."""
    try:
        # Nothing may paint while the terminal is lent out, and Textual takes it back only if nothing is raised.
        with app.batch_update(), app.suspend():
            (ended,) = await asyncio.gather(asyncio.to_thread(program), return_exceptions=True)
    except SuspendNotSupported:
        raise InputError("That needs a terminal.") from None
    if isinstance(ended, BaseException):
        raise ended
    return ended
