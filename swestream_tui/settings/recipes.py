"""A recipe that the user gives for one repository."""

from swestream_tui.domain.recipe import PERSON, Layer, Recipe, Runner
from swestream_tui.settings.section import Section


class LayerSettings(Section):
    name: str = "given"
    script: str
    files: dict[str, str] = {}  # noqa: RUF012 - pydantic copies defaults
    env: dict[str, str] = {}  # noqa: RUF012

    def layer(self) -> Layer:
        return Layer(self.name, self.script, self.files, self.env)


class RunnerSettings(Section):
    command: str
    reader: str = ""


class RecipeSettings(Section):
    toolchain: tuple[str, ...] = ()
    layers: tuple[LayerSettings, ...] = ()
    install: LayerSettings
    versions: str = ""
    runner: RunnerSettings | None = None

    def recipe(self) -> Recipe:
        layers = tuple(layer.layer() for layer in self.layers)
        runner = Runner(self.runner.command, self.runner.reader) if self.runner else None
        return Recipe("given", self.toolchain, layers, self.install.layer(), self.versions, PERSON, runner)
