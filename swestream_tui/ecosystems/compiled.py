"""Starting the scripts that build and test Java and C++ in a sandbox."""

from swestream_tui.domain.recipe import Layer

_PYTHON = "/usr/bin/python3 -ESBu"
RUN = f'exec {_PYTHON} "$HELPERS/run.py"'
"""With `exec`, no shell stays behind whose variables would tell the tests where the report goes."""


def layer(name: str, script: str, files: dict[str, str]) -> Layer:
    """A layer that runs the Python `script`, which is one of its `files`."""
    return Layer(name, f'{_PYTHON} "$INPUT/{script}"', files)
