"""A recipe that the user gives for one repository."""

import re
from dataclasses import replace
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from swestream_tui.domain.recipe import PERSON, Layer, Recipe, Runner
from swestream_tui.domain.service import SQL_NAME, VARIABLE_NAME, Service, ServiceKind
from swestream_tui.settings.section import Section


def _script(text: str) -> str:
    if "\N{NO-BREAK SPACE}" in text:  # It comes with text that is copied from a web page.
        raise ValueError("it must hold no no-break space, which Bash does not take for a space")
    return text


_Script = Annotated[str, AfterValidator(_script)]


class LayerSettings(Section):
    name: str = "given"
    script: _Script
    files: dict[str, str] = {}  # noqa: RUF012 - pydantic copies defaults
    env: dict[str, str] = {}  # noqa: RUF012

    def layer(self) -> Layer:
        return Layer(self.name, self.script, self.files, self.env)


class RunnerSettings(Section):
    command: _Script = ""
    reader: str = ""
    before: _Script = ""

    @model_validator(mode="after")
    def _has_a_script(self) -> Self:
        if not self.command and (self.reader or not self.before):
            raise ValueError("it needs a command, unless it has only `before`")
        return self


_Names = tuple[Annotated[str, Field(pattern=f"^{SQL_NAME}$")], ...]


class ServiceSettings(Section):
    kind: ServiceKind
    version: Annotated[str, Field(pattern=r"^([<>]?=?\d+(\.\d+)*)?$")] = ""
    port: Annotated[int, Field(ge=1024, le=65535)] | None = None
    users: _Names = ()
    databases: _Names = ()
    extensions: _Names = ()
    options: tuple[str, ...] = ()
    env: dict[
        Annotated[str, Field(pattern=f"^{VARIABLE_NAME}$")], Annotated[str, Field(pattern=r"^[^\x00-\x1f]*$")]
    ] = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if unused := self.model_fields_set & _UNUSED[self.kind]:
            raise ValueError(f"{self.kind} takes no {min(unused)}")
        return self

    def service(self) -> Service:
        version = f"={self.version}" if self.version[:1].isdigit() else self.version
        return Service(**{**dict(self), "version": version, "port": self.port or 0})


_UNUSED: dict[ServiceKind, set[str]] = {
    ServiceKind.POSTGRESQL: set(),
    ServiceKind.MYSQL: {"version", "extensions"},
    ServiceKind.REDIS: {"users", "databases", "extensions"},
    ServiceKind.BROWSER: {"version", "port", "users", "databases", "extensions", "options"},
}


class RecipeSettings(Section):
    toolchain: tuple[str, ...] = ()
    layers: tuple[LayerSettings, ...] = ()
    install: LayerSettings | None = None
    """Without it, the rest is added to each recipe of the rules."""
    setup: str = ""
    versions: str = ""
    runner: RunnerSettings | None = None
    services: tuple[ServiceSettings, ...] = ()

    @model_validator(mode="after")
    def _has_distinct_ports(self) -> Self:
        ports = [each.service().listens_on for each in self.services]
        if len(set(ports)) < len(ports):
            raise ValueError("two services have the same port")
        return self

    def added_to(self, recipe: Recipe) -> Recipe:
        """A package of the toolchain takes the place of one with the same name."""
        named = {_package_name(package) for package in self.toolchain}
        kept = tuple(package for package in recipe.toolchain if _package_name(package) not in named)
        own = self.recipe()
        script = f"(\n{recipe.install.script.strip() or ':'}\n)\n{self.setup}"
        return replace(
            recipe,
            toolchain=kept + self.toolchain,
            layers=recipe.layers + own.layers,
            install=replace(recipe.install, script=script) if self.setup.strip() else recipe.install,
            versions=self.versions or recipe.versions,
            runner=own.runner or recipe.runner,
            services=own.services + recipe.services,
        )

    def recipe(self) -> Recipe:
        install = self.install.layer() if self.install else Layer("given", "")
        install = replace(install, script=f"{install.script}\n{self.setup}") if self.setup else install
        layers = tuple(layer.layer() for layer in self.layers)
        runner = Runner(**dict(self.runner)) if self.runner else None
        services = tuple(each.service() for each in self.services)
        return Recipe("given", self.toolchain, layers, install, self.versions, PERSON, runner, services)


def _package_name(package: str) -> str:
    return re.split(r"[ =<>!~]", package)[0]
