"""The `swestream` command. Each module in `commands` adds its commands by being there."""

import errno
import importlib
import io
import os
import pkgutil
import sys

from swestream_tui.cli import commands
from swestream_tui.cli.app import app
from swestream_tui.domain.errors import InputError, SwestreamError
from swestream_tui.domain.text import plain


def main() -> None:
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            app()
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EPIPE):
            raise
        if error.errno == errno.ENOSPC:
            print(f"swestream: cannot write {error.filename or 'the output'}: the disk is full.", file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python would flush again as it exits.
        sys.exit(2)
    except SwestreamError as error:
        print(f"swestream: {plain(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
