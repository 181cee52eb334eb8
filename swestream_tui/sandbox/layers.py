"""A recipe as a chain of build steps, and the same chain as a Containerfile."""

import re
import shlex

from swestream_tui import shipped
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.recipe import RULES, Layer, Recipe
from swestream_tui.domain.text import one_line
from swestream_tui.sandbox.service_layers import program_layers, setup_layers
from swestream_tui.sandbox.wire import exports

ROOT = "debian:bookworm-slim"
PATH = "/opt/toolchain/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
TESTBED = "testbed.tar"
"""The repository's `.git` folder: the one file of the build context that `context` leaves to its caller."""
# An install may rewrite tracked files, such as a lock file. Under the rules that is a side effect, and is undone. A
# recipe that somebody wrote may mean it, so there the edit stays, and git is told to overlook it.
_UNDO_EDITS = "git ls-files -z --modified | git checkout-index --force --index -z --stdin\n"
_HIDE_EDITS = "git ls-files -z --modified | git update-index --assume-unchanged -z --stdin\n"


def base_layer() -> Layer:
    env = {"PATH": PATH, "LANG": "C.UTF-8", "TZ": "UTC"}
    return Layer("base", shipped.read("sandboxes/runtime/base.sh"), env=env)


def shared_layers(recipe: Recipe) -> list[Layer]:
    """What lies between base and the repository."""
    services = recipe.services
    return [*program_layers(services), *_toolchain_layers(recipe), *recipe.layers, *setup_layers(services)]


def _toolchain_layers(recipe: Recipe) -> list[Layer]:
    if not recipe.toolchain:
        return []
    files = {"packages": "\n".join(recipe.toolchain), "toolchain.py": shipped.read("sandboxes/runtime/toolchain.py")}
    return [Layer("toolchain", shipped.read("sandboxes/runtime/toolchain.sh"), files)]


def task_layer(recipe: Recipe) -> Layer:
    """Checks the repository out, installs it, and leaves the work tree ready for a solver."""
    script = "".join(
        [
            shipped.read("sandboxes/runtime/testbed.sh"),
            f"(\n{recipe.install.script.strip() or ':'}\n)\n",
            _UNDO_EDITS if recipe.author == RULES else _HIDE_EDITS,
            shipped.read("sandboxes/runtime/tidy.sh"),
        ]
    )
    return Layer(recipe.install.name, script, recipe.install.files, recipe.install.env)


def script_of(layer: Layer) -> str:
    """A login shell forgets the image's variables, so they are written to its profile too."""
    profile = f"printf %s {shlex.quote(exports(layer.env))} >>/etc/profile.d/swestream.sh\n" if layer.env else ""
    return (
        "set -eo pipefail\n"
        "export CPUS=${CPUS:-$(nproc)} DEBIAN_FRONTEND=noninteractive\n"
        f"{profile}(\n{layer.script.strip() or ':'}\n)\n"
        "find /tmp -mindepth 1 -delete\n"
    )


def containerfile(recipe: Recipe, root: str = ROOT) -> str:
    layers = _chain(recipe)
    lines = [f"ARG ROOT={root}", "FROM $ROOT"]
    for number, layer in enumerate(layers):
        lines += ["", f"# {one_line(layer.name).replace(chr(92), '')}"]
        lines += [f"ENV {name}={_quoted(value)}" for name, value in layer.env.items()]
        if layer.files:
            lines.append(f"COPY layers/{number} /var/tmp/step/input")
        if layer is layers[-1]:
            lines.append(f"COPY {TESTBED} /var/tmp/step/")
        lines.append("RUN mkdir -p /var/tmp/step/input && printf '%s\\n' \\")
        lines += [f"    {shlex.quote(line)} \\" for line in script_of(layer).removesuffix("\n").split("\n")]
        lines.append(
            "    >/var/tmp/step/run && INPUT=/var/tmp/step/input bash /var/tmp/step/run && rm -r /var/tmp/step"
        )
        if layer.squash:
            lines += ["", "FROM scratch", f"COPY --from={sum(each.squash for each in layers[:number])} / /"]
            lines += [line for line in lines if line.startswith("ENV ")]
    return "\n".join([*lines, "", "WORKDIR /testbed", "STOPSIGNAL SIGKILL", 'CMD ["/bin/bash"]', ""])


def context(recipe: Recipe) -> dict[str, str]:
    """The files that the Containerfile copies, apart from `TESTBED`."""
    layers = enumerate(_chain(recipe))
    return {f"layers/{number}/{name}": text for number, layer in layers for name, text in layer.files.items()}


def _chain(recipe: Recipe) -> list[Layer]:
    return [base_layer(), *shared_layers(recipe), task_layer(recipe)]


def _quoted(value: str) -> str:
    if re.search(r"[\x00-\x1f]", value):
        raise InputError(f"A variable of an image cannot hold a control character: {value!r}.")
    return '"' + re.sub(r'([\\"$])', r"\\\1", value) + '"'
