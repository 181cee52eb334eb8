"""The jobs in the files of GitHub Actions, GitLab, CircleCI, Travis, tox and Compose."""

import configparser
import posixpath
import re
from collections.abc import Iterator

from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.ci.documents import Table, items, leaves, load, table, text, texts, variables
from swestream_tui.ecosystems.ci.job import Container, Job

_MOST_JOBS = 100
_MOST_STEPS = 200
_INPUT = re.compile(r"\$\{\{\s*inputs\.([\w-]+)\s*\}\}")


def github(document: Table, snapshot: Snapshot) -> Iterator[Job]:
    for found in map(table, list(table(document, "jobs").values())[:_MOST_JOBS]):
        if re.match(r"(?i)windows|macos", text(found.get("runs-on"))):
            continue
        job = Job(env=variables(document.get("env")) | variables(table(found, "container").get("env")))
        job.env |= variables(found.get("env"))
        matrix = table(found, "strategy", "matrix")
        for key, value in leaves({key: value for key, value in matrix.items() if key != "exclude"}):
            job.matrix.setdefault(key, []).append(value)
        job.containers += [_container(name, each) for name, each in table(found, "services").items()]
        _add_steps(job, found.get("steps"), snapshot, None)
        yield job


def _add_steps(job: Job, steps: object, snapshot: Snapshot, inputs: dict[str, str] | None) -> None:
    """`inputs` are those of the repository's own action that these steps belong to, if they do."""

    def filled(value: str) -> str:
        return _INPUT.sub(lambda found: (inputs or {}).get(found[1], found[0]), value)

    for step in map(table, items(steps)[:_MOST_STEPS]):
        action, given = text(step.get("uses")), variables(step.get("with"))
        job.scripts += map(filled, texts(step.get("run")) + texts(given.get("run")))
        if "if" not in step:
            job.env |= {name: filled(value) for name, value in variables(step.get("env")).items()}
        if action.startswith("./") and inputs is None:
            folder = posixpath.normpath(action)
            own = load(snapshot.read(f"{folder}/action.yml") or snapshot.read(f"{folder}/action.yaml"))
            defaults = {name: text(table(each).get("default")) for name, each in table(own, "inputs").items()}
            _add_steps(job, table(own, "runs").get("steps"), snapshot, defaults | given)
        elif re.search(r"postgres|mysql|mariadb|redis", action):
            settings = {re.sub(r"\W", "_", name).upper(): filled(value) for name, value in given.items()}
            version = next((value for name, value in settings.items() if name.endswith("VERSION")), "")
            ports = tuple(value for name, value in settings.items() if name.endswith("PORT"))
            job.containers.append(Container("", f"{action.partition('@')[0]}:{version}", settings, ports))


def gitlab(document: Table, snapshot: Snapshot) -> Iterator[Job]:
    shared = {key: document.get(key) for key in ("services", "before_script")} | table(document, "default")
    for own in map(table, list(document.values())[:_MOST_JOBS]):
        found, env = shared, variables(document.get("variables"))
        for part in [*(table(document, parent) for parent in texts(own.get("extends"))[:10]), own]:
            found, env = found | part, env | variables(part.get("variables"))
        job = Job(texts(found.get("before_script")) + texts(found.get("script")), env)
        for each in items(found.get("services"))[:_MOST_JOBS]:
            image = text(each) or text(table(each).get("name"))
            name = text(table(each).get("alias")) or image.partition(":")[0].replace("/", "-")
            job.containers.append(Container(name, image, env, command=text(table(each).get("command"))))
        yield job


def circleci(document: Table, snapshot: Snapshot) -> Iterator[Job]:
    for found in map(table, list(table(document, "jobs").values())[:_MOST_JOBS]):
        own, *others = [_container("", each) for each in items(found.get("docker"))[:_MOST_JOBS]] or [Container("", "")]
        runs = (table(step).get("run") for step in items(found.get("steps"))[:_MOST_STEPS])
        scripts = [text(run) or text(table(run).get("command")) for run in runs]
        yield Job(scripts, own.env | variables(found.get("environment")), containers=others)


def travis(document: Table, snapshot: Snapshot) -> Iterator[Job]:
    phases = ("before_install", "install", "before_script", "script")
    # With no script, Travis runs the language's usual test command.
    job = Job([line for phase in phases for line in texts(({"script": "make test"} | document).get(phase))])
    env, addons = document.get("env"), table(document, "addons")
    job.scripts += texts(table(env).get("global"))
    for row in texts(env) + texts(table(env).get("matrix")) + texts(table(env).get("jobs")):
        for name, value in re.findall(r"""\b(\w+)=["']?([^\s"']*)""", row):
            job.matrix.setdefault(name, []).append(value)
            job.env[name] = f"${{{{ matrix.{name} }}}}"
    job.scripts.append(f"apt-get install {text(table(addons, 'apt').get('packages'))}")
    job.containers += [Container("", name) for name in (*texts(document.get("services")), *addons)]
    yield job


def tox(content: str) -> Iterator[Job]:
    """Its `[docker:NAME]` sections are those of the tox-docker plug-in."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(content)
    except configparser.Error:
        return
    setenv = parser.get("testenv", "setenv", fallback="") or parser.get("testenv", "set_env", fallback="")
    job = Job([parser.get("testenv", "commands", fallback="")], variables(setenv.split("\n")))
    for name, section in parser.items():
        if name.startswith("docker:"):
            env, ports = variables(section.get("environment", "").split("\n")), section.get("ports", "").split()
            job.containers.append(Container(name[7:], section.get("image", ""), env, tuple(ports)))
            job.env |= {
                key: port.partition("/")[0] for key, port in variables(section.get("expose", "").split()).items()
            }
    yield job


def compose(document: Table) -> Job:
    """A Compose file runs no tests. Its variables are those of the containers that are built from the repository."""
    job = Job()
    for name, each in list(table(document, "services").items())[:_MOST_JOBS]:
        container = _container(name, each)
        if "build" in table(each):
            job.env |= container.env
        else:
            job.containers.append(container)
    return job


def _container(name: str, value: object) -> Container:
    found = table(value)
    env = variables(found.get("env")) | variables(found.get("environment"))
    ports = (
        text(port) or f"{text(table(port).get('published'))}:{text(table(port).get('target'))}"
        for port in items(found.get("ports"))[:20]
    )
    return Container(name, text(value) or text(found.get("image")), env, tuple(ports), text(found.get("command")))
