"""The Python packages in conda's environment files and Pixi's tables.

They are installed from the package index, which can resolve them as of a date. conda also has libraries and programs,
whose names may be anybody's on the index, so a package is taken only where the project's code names it.
"""

import re
from collections.abc import Iterator

from packaging.requirements import Requirement

from swestream_tui.ecosystems.python import requirements
from swestream_tui.ecosystems.python.files import Folder, table

MAIN_FILES = ("environment.yml", "environment.yaml")
FILES = re.compile(
    r"(?!docs?/)([^/]+/){0,2}[^/]*(environment|conda|requirements|\benv)[^/]*\.ya?ml"
    r"|\.?(ci|continuous_integration|devtools|conda|envs|environments|requirements)/([^/]+/)?[^/]+\.ya?ml"
)
_ON_THE_INDEX = {
    "dask-core": "dask",
    "iris": "scitools-iris",
    "matplotlib-base": "matplotlib",
    "msgpack-python": "msgpack",
    "opencv": "opencv-python-headless",
    "pytables": "tables",
    "python-graphviz": "graphviz",
    "pytorch": "torch",
    "seaborn-base": "seaborn",
}
_NOT_PACKAGES = re.compile(
    r"python|pip|conda|mamba|pixi|git|make|curl|gcc|gxx|clang|compilers|nodejs|hdf[45]|blas|mkl|openssl|sqlite|zlib|bzip2"
    r"|xz|tk|readline|ncurses|tzdata|pandoc|ffmpeg|geos|proj|mpi|cuda.*|lib(?!rosa|cst).*"
)
_ENTRY = re.compile(r"""(\s*)-\s*["']?([^#"']*)""")


def packages(folder: Folder) -> list[Requirement]:
    """Those of every file. Only the main file's versions are kept: the others are for single jobs of the CI."""
    found = {requirement.name: requirement for requirement in main_packages(folder)}
    files = [name for name in folder.names() if FILES.fullmatch(name)]
    others = [requirement for name in files for requirement in _of_file(folder.text(name))]
    for requirement in others + _of_pixi(folder):
        found.setdefault(requirement.name, Requirement(requirement.name))
    return list(found.values())


def main_packages(folder: Folder) -> list[Requirement]:
    return [requirement for name in MAIN_FILES for requirement in _of_file(folder.text(name))]


def _of_file(text: str) -> list[Requirement]:
    return [found for found in requirements.parse(_entries(text)) if not found.url]


def _entries(text: str) -> Iterator[str]:
    """The entries under `dependencies`, as pip writes them. Those under `pip` already are."""
    block = re.search(r"(?m)^dependencies:.*\n((?:[ \t#-].*\n?|\r?\n)*)", text)
    entries = [entry for line in (block[1] if block else "").splitlines() if (entry := _ENTRY.match(line))]
    for entry in entries:
        yield entry[2] if len(entry[1]) > len(entries[0][1]) else _translated(entry[2].strip())


def _translated(spec: str) -> str:
    """`conda-forge::numpy=1.26=build` becomes `numpy==1.26.*`."""
    found = re.fullmatch(r"(?:\S+::)?([\w.-]+)\s*([<>=!~]*)\s*([^=\s]*(?:,\S*)?).*", spec)
    if not found or _NOT_PACKAGES.fullmatch(found[1].lower()):
        return ""
    name, operator, version = _ON_THE_INDEX.get(found[1].lower(), found[1]), found[2], found[3]
    if operator not in ("", "="):
        return spec.rpartition("::")[2].replace(found[1], name, 1) if "," in version else name + operator + version
    return f"{name}=={version.rstrip('.*')}.*" if re.fullmatch(r"\d[\d.*]*", version) else name


def _of_pixi(folder: Folder) -> list[Requirement]:
    pixi = folder.toml("pixi.toml") or table(folder.toml("pyproject.toml"), "tool", "pixi")
    parts = [pixi, *table(pixi, "feature").values()]
    names = [_translated(name) for part in parts for name in table(part, "dependencies")]
    return requirements.parse(names + [name for part in parts for name in table(part, "pypi-dependencies")])
