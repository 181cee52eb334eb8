"""Projects of which pip or setuptools carries a copy. That copy is of today, so it may hold the fix."""

import re

from swestream_tui import shipped
from swestream_tui.domain.recipe import Layer

_BUNDLED = re.compile(
    r"pip|setuptools|wheel|appdirs|autocommand|backports-tarfile|cachecontrol|certifi|chardet|colorama|dependency-groups"
    r"|distlib|distro|html5lib|idna|importlib-(metadata|resources)|inflect|jaraco-.*|more-itertools|msgpack|ordered-set"
    r"|packaging|pep517|platformdirs|pygments|pyparsing|pyproject-hooks|requests|resolvelib|rich|six|tenacity|tomli(-w)?"
    r"|truststore|typeguard|typing-extensions|urllib3|webencodings|zipp"
)
"""What pip 23 and later, and setuptools 66 and later, have in their `_vendor` folders."""


def layers(project: str) -> list[Layer]:
    """For such a project, the layer that removes those tools. All of them share it."""
    if not _BUNDLED.fullmatch(project):
        return []
    return [Layer("no-pip", shipped.read("sandboxes/python/remove-pip.sh"), squash=True)]
