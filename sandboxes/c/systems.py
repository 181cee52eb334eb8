"""The build systems, by the names that a job gives them."""

import build
from autotools import Automake
from make import Make
from ninja_builds import CMake, Meson

_SYSTEMS = {"cmake": CMake, "meson": Meson, "automake": Automake, "make": Make}


def configured():
    """The project's build system, ready to build."""
    setup = build.prepare()
    system = _SYSTEMS[setup["system"]](setup["options"])
    if not system.configure():
        raise SystemExit(f"The project cannot be configured for {setup['system']}.")
    return system
