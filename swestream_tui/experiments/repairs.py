"""Adding to a recipe of the rules just what a failure showed to be lacking, as far as the repository says how."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from packaging.version import Version

from swestream_tui.domain.cause import Cause, Lack, cause_in
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.domain.service import BROWSER, DEFAULT_PORTS, Service, ServiceKind, kinds_named
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems import system_packages
from swestream_tui.ecosystems.ci import Workflows
from swestream_tui.ecosystems.ci.services import DeclaredServices
from swestream_tui.ecosystems.protocol import Ecosystem

FROM_DEBIAN = (Lack.PROGRAM, Lack.HEADER, Lack.LIBRARY, Lack.SYSTEM_PACKAGES)
_SERVER_PROGRAMS = {"redis-server": "redis", "redis-cli": "redis", "psql": "postgresql", "mysql": "mysql"}


class Repairs:
    """What can be added to the recipes of one change. Its methods block."""

    def __init__(self, subject: ChangeInRepo, ecosystem: Ecosystem) -> None:
        self._subject, self._ecosystem = subject, ecosystem
        self._ci = Workflows(subject.merged)
        self._declared = DeclaredServices(self._ci)

    def foreseen(self) -> list[Cause]:
        """An optional server that the change is about, to judge by its paths."""
        named = kinds_named("\n".join(file.path for file in self._subject.change.files))
        optional = [kind for kind in named if kind in self._declared.by_kind and self._declared.by_kind[kind].optional]
        return [Cause(Lack.SERVICE, kind) for kind in optional[:1]]

    def inherited(self, causes: Iterable[Cause]) -> list[Cause]:
        """A neighbour's causes, without the back end that it chose, which might hide this change's fault."""
        chosen = {kind for kind, each in self._declared.by_kind.items() if each.optional and each.service.env}
        return [cause for cause in causes if not (cause.lack is Lack.SERVICE and cause.name in chosen)]

    def causes_of(self, symptom: str) -> list[Cause]:
        """What one message of a failure or a skip may be due to, the likeliest first."""
        cause, words = cause_in(symptom), set(re.findall(r"\w+", symptom))
        named = kinds_named(symptom)
        found = [cause] if cause else []
        if cause and cause.lack is Lack.SERVER:
            found[:0] = self._serving(cause.name)
        elif cause and cause.lack is Lack.PROGRAM and cause.name in _SERVER_PROGRAMS:
            found.insert(0, Cause(Lack.SERVICE, _SERVER_PROGRAMS[cause.name]))
        else:
            found[:0] = [Cause(Lack.SERVICE, kind) for kind in named if kind in self._declared.by_kind][:1]
        variables = (name for name in self._ci.variables if name in words and len(name) > 3)
        return found + [Cause(Lack.VARIABLE, name) for name in variables if self._ci.tests_with(name)]

    def apply(self, recipe: Recipe, causes: Sequence[Cause], plain: bool = False) -> Recipe:
        """The recipe with the servers that the tests always use, and with whatever mends the causes.

        With `plain`, each server is Debian's build with no options. The name stays as it is.
        """
        services = self._services(recipe.services, causes)
        if plain:
            services = [replace(service, version="", options=(), extensions=()) for service in services]
        packages = [package for cause in causes if cause.lack in FROM_DEBIAN for package in self._packages(cause)]
        layers = [system_packages.layer(packages), *recipe.layers] if packages else list(recipe.layers)
        modules, kinds = _names(causes, Lack.MODULE), [service.kind for service in services]
        if more := self._ecosystem.more_packages and self._ecosystem.more_packages(self._subject, modules, kinds):
            layers.append(more)
        if env := {
            name: self._ci.variables[name] for name in _names(causes, Lack.VARIABLE) if name in self._ci.variables
        }:
            layers.append(Layer("variables", "", env=env))
        toolchain = tuple(_new_enough(package, _names(causes, Lack.PYTHON)) for package in recipe.toolchain)
        return replace(recipe, toolchain=toolchain, layers=tuple(layers), services=tuple(services))

    def _serving(self, port: str) -> list[Cause]:
        declared = [kind for kind, each in self._declared.by_kind.items() if str(each.service.listens_on) == port]
        usual = [kind for kind, number in DEFAULT_PORTS.items() if str(number) == port]
        names = [*declared, *(f"{kind}:{port}" if kind in self._declared.by_kind else kind for kind in usual)]
        return [Cause(Lack.SERVICE, name) for name in names[:1]]

    def _services(self, own: Sequence[Service], causes: Sequence[Cause]) -> list[Service]:
        found = [*own, *(each.service for each in self._declared.by_kind.values() if not each.optional)]
        for kind, _, port in (name.partition(":") for name in _names(causes, Lack.SERVICE)):
            service = BROWSER if kind == ServiceKind.BROWSER else self._declared.service(ServiceKind(kind))
            found.append(replace(service, port=int(port), env={}) if port else service)
        by_port: dict[int, Service] = {}
        for service in found:
            by_port.setdefault(service.listens_on, _with_names(service, causes))
        return list(by_port.values())

    def _packages(self, cause: Cause) -> list[str]:
        if cause.lack is Lack.SYSTEM_PACKAGES:
            return system_packages.wanted(self._ci.system_packages)
        guess = system_packages.namesakes_of_library(cause.name) if cause.lack is Lack.LIBRARY else []
        return system_packages.giving(cause.name, self._ci.system_packages) or guess


def _new_enough(package: str, wanted: Sequence[str]) -> str:
    """Python in the newest of its own version and those `wanted`. Any other package stays as it is."""
    name, _, version = package.partition("=")
    return f"python={max([version, *wanted], key=Version)}" if name == "python" and wanted else package


def _with_names(service: Service, causes: Sequence[Cause]) -> Service:
    """The server with the databases, users and extensions that the tests missed."""

    def joined(known: tuple[str, ...], lack: Lack) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*known, *_names(causes, lack))))

    if service.kind is ServiceKind.POSTGRESQL:
        service = replace(service, users=joined(service.users, Lack.ROLE))
        service = replace(service, extensions=joined(service.extensions, Lack.EXTENSION))
    elif service.kind is not ServiceKind.MYSQL:
        return service
    return replace(service, databases=joined(service.databases, Lack.DATABASE))


def _names(causes: Sequence[Cause], lack: Lack) -> list[str]:
    return [cause.name for cause in causes if cause.lack is lack]
