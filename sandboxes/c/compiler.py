"""Stands in for the compiler, whatever the build system, and notes which sources go into which program.

It also has the tests compiled from their copies, and links them with the harness.
"""

import json
import os
import re
import sys
import zlib

WORK = os.path.dirname(os.path.dirname(os.path.abspath(sys.argv[0])))
COPIES = f"{WORK}/copies"
REAL = "/usr/bin/g++" if "++" in os.path.basename(sys.argv[0]) else "/usr/bin/gcc"
_CCACHE = "/opt/swestream/ccache"
_SOURCES = (".c", ".cc", ".cpp", ".cxx")
_TAKE_A_VALUE = ("-o", "-MF", "-MT", "-MQ", "-include", "-imacros")
# A newer compiler's warnings, and its refusal of twice defined variables, must not stop old code.
_LENIENT = ("-w", "-fcommon", "-g0", "-fmax-errors=5", "-fdiagnostics-color=never")
_STUB = """#!/bin/sh
{{ printf '%s\\0' "$PWD" "$#" "$@"; env -0; }} >'{calls}'.$$
"""


def load(name):
    with open(f"{WORK}/{name}.json") as file:
        return json.load(file)


def key_of(output):
    return f"{zlib.crc32(os.fsencode(output)):08x}"


def sources_in(objects):
    noted = (f"steps/{key_of(path)}" for path in objects)
    return [source for name in noted if os.path.exists(f"{WORK}/{name}.json") for source in load(name)["sources"]]


def inputs_of(arguments):
    return [word for before, word in zip(["", *arguments], arguments, strict=False) if before not in _TAKE_A_VALUE]


def output_of(arguments, sources):
    if "-o" in arguments[:-1]:
        return os.path.abspath(arguments[arguments.index("-o") + 1])
    if joined := [word[2:] for word in arguments if word.startswith("-o")]:
        return os.path.abspath(joined[0])
    is_object = "-c" in arguments and sources
    return os.path.abspath(os.path.splitext(os.path.basename(sources[0]))[0] + ".o" if is_object else "a.out")


def from_copies(arguments, tests):
    """The same command for the tests' copies. They name themselves, and find their headers, as the real files do."""
    first = ["-include", f"{WORK}/harness.h"]
    for test in tests:
        folder = os.path.dirname(os.path.abspath(test))
        given = os.path.join(os.path.dirname(test), "")
        first += ["-iquote", folder, f"-fmacro-prefix-map={COPIES}{folder}/={given}"]
    changed = []
    for word in arguments:
        if word.startswith("-I") and word[2:] and os.path.isdir(twin := COPIES + os.path.abspath(word[2:])):
            changed.append(f"-I{twin}")
        changed.append(COPIES + os.path.abspath(word) if word in tests else word)
    return [*first, *changed, "-UNDEBUG"]


def read_by(arguments):
    """Every file that the preprocessor reads for this command."""
    pairs = zip(["", *arguments], arguments, strict=False)
    kept = [word for before, word in pairs if before not in _TAKE_A_VALUE[:4]]
    rule = execute([*(word for word in kept if not word.startswith(("-M", "-o", "-Wp,-M"))), "-M"], capture=True).stdout
    words = (word.replace("\\ ", " ") for word in re.findall(r"(?:\\ |[^\s\\])+", rule))
    return sorted({os.path.realpath(word) for word in words if os.path.isfile(word)})


def execute(arguments, capture=False, launcher=(), **env):
    import subprocess  # It is slow to import, and configuring never needs it.

    out = subprocess.PIPE if capture else None
    return subprocess.run([*launcher, REAL, *arguments], env=os.environ | env, stdout=out, stderr=-1, errors="replace")


def compile_and_list(arguments, sources, listing):
    """Runs the compiler, and lists the headers that it read unless the project asks for them itself.

    In a run that has a cache, ccache makes each single object. It goes by the preprocessed text alone.
    """
    cache = os.environ.get("SWESTREAM_COMPILED")
    if not (cache and "-c" in arguments and len(sources) == 1 and os.path.exists(_CCACHE)):
        # With DEPENDENCIES_OUTPUT, which leaves out the system's headers, gcc would pass over a missing <header>.
        return execute(arguments, SUNPRO_DEPENDENCIES=listing)
    if not any(word.startswith(("-M", "-Wp,-M")) for word in arguments):
        arguments = [*arguments, "-MD", "-MF", listing]  # ccache does not take the variable.
    return execute(arguments, launcher=[_CCACHE], CCACHE_DIR=cache, CCACHE_NODIRECT="1", CCACHE_NOSTATS="1")


def is_copy(source):
    copy = COPIES + os.path.abspath(source)
    return os.path.isfile(copy) and os.path.realpath(copy).startswith(COPIES)


def build(arguments, sources, objects):
    setup, output = load("setup"), output_of(arguments, sources)
    held = [*map(os.path.abspath, sources), *sources_in(map(os.path.abspath, objects))]
    step = {"output": output, "folder": os.getcwd(), "sources": held, "flags": [], "read": []}
    step["compiles"] = bool(sources)
    if tests := list(filter(is_copy, sources)):
        step["flags"], arguments = arguments, from_copies(arguments, tests)
        step["read"] = read_by(arguments)
    step["is_program"] = not {"-c", "-shared", "-r"} & set(arguments) and not set(held).isdisjoint(load("programs"))
    # One name may be given to several programs in turn.
    key = step["key"] = key_of(f"{output} {held}" if step["is_program"] else output)
    if step["is_program"] and os.path.exists(f"{WORK}/harness.o"):
        arguments = [*arguments, "-x", "none", f"{WORK}/harness.o", "-Wl,--wrap=main"]
    done = compile_and_list([*arguments, *_LENIENT, *setup["flags"]], sources, f"{WORK}/steps/{key}.d")
    sys.stderr.write(done.stderr)
    step["errors"] = (done.stderr.replace(COPIES, "") or "The compiler failed.") if done.returncode else ""
    with open(f"{WORK}/steps/{key}.json", "w") as file:
        json.dump(step, file)
    if step["is_program"] and setup["system"] == "make" and not done.returncode:
        set_aside(output, key)
    return done.returncode


def set_aside(program, key):
    """A Makefile runs its tests as it builds them. So the program's place is taken by a note of how it is started."""
    with open(program, "rb") as real, open(f"{WORK}/steps/{key}.program", "wb") as copy:
        copy.write(real.read())
    with open(program, "w") as stub:
        stub.write(_STUB.format(calls=f"{WORK}/calls/{key}"))


def main(arguments):
    files = [word for word in inputs_of(arguments) if not word.startswith("-") and os.path.isfile(word)]
    sources, objects = ([word for word in files if word.endswith(kind)] for kind in (_SOURCES, ".o"))
    is_probe = {"-E", "-M", "-MM", "-S", "/dev/null"} & set(arguments) or any("conftest" in word for word in files)
    if is_probe or not (sources or objects) or "SWESTREAM_BUILDING" not in os.environ:
        os.execv(REAL, [REAL, *arguments])
    sys.exit(build(arguments, sources, objects))


main(sys.argv[1:])
