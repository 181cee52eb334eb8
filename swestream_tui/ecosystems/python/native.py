"""Projects that compile extensions: whether one does, and what its build needs."""

import re

from packaging.requirements import Requirement

from swestream_tui.ecosystems.python import requirements
from swestream_tui.ecosystems.python.files import Folder

_BUILDS_EXTENSIONS = re.compile(
    r"ext_modules|ext-modules|cffi_modules|cythonize|rust_extensions|maturin|mesonpy|scikit.build|numpy\.distutils"
    r"|hatch-cython"
)
COMPILERS = re.compile(r"cython|numpy|scipy|pybind11|nanobind|cffi|pythran")
"""Build requirements that the project's own code is written against, so they must be those of the commit's day."""


def has_extensions(folder: Folder) -> bool:
    declared = any(_BUILDS_EXTENSIONS.search(folder.text(name)) for name in ("setup.py", "pyproject.toml"))
    return declared or (bool(folder.text("setup.py")) and _has_cython(folder))


def undeclared(folder: Folder) -> list[Requirement]:
    """What a `setup.py` from before `pyproject.toml` expects to find installed."""
    script = folder.text("setup.py")
    found = re.findall(r"(?m)^\s*(?:from|import) (numpy|pybind11)\b", script)
    if script and _has_cython(folder):
        found.append("cython")
    if "numpy.distutils" in script:
        found.append("setuptools<60")  # Later ones replace the distutils that it extends.
    return requirements.parse(found)


def _has_cython(folder: Folder) -> bool:
    return any(
        name.endswith(".pyx") and not re.search(r"(^|/)(tests?|docs?|examples?)/", name) for name in folder.names()
    )
