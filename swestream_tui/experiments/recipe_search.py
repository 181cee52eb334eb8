"""Choosing the next recipe to try by why the last one failed. It builds nothing itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from swestream_tui.domain.cause import Cause, Lack, cause_in, unreachable_host
from swestream_tui.domain.recipe import RULES, Recipe
from swestream_tui.domain.service import ServiceKind
from swestream_tui.domain.text import tail
from swestream_tui.ecosystems import system_packages
from swestream_tui.ecosystems.protocol import MORE_PACKAGES
from swestream_tui.experiments.repairs import FROM_DEBIAN, Repairs

_BEYOND_PACKAGES = (Lack.SERVER, Lack.SERVER_FEATURE, Lack.HOST)
"""No other choice of packages or versions mends these."""
_GUESS = Cause(Lack.SYSTEM_PACKAGES)


@dataclass
class RecipeSearch:
    """Each method returns the recipe to try next, or None if no other is worth its cost. They block."""

    ladder: list[Recipe]
    """The recipes as their authors wrote them, the likeliest first."""
    repairs: Repairs
    tried: tuple[str, ...] = ()
    causes: tuple[Cause, ...] = ()
    """What has been found lacking so far. Each recipe of the rules is mended for all of it."""
    dead_end: str = ""
    """Why the search was given up while recipes were left."""
    _plain: bool = False
    _barred: set[Lack] = field(default_factory=set)
    _hosts: set[str] = field(default_factory=set)

    def next(self) -> Recipe | None:
        return self._offer(self._unused()[:1])

    def after_tests(self, failed: Recipe, symptoms: Sequence[str]) -> Recipe | None:
        """`failed` did build, and `symptoms` are the messages of the tests that did not pass in it."""
        had_modules = any(cause.lack is Lack.MODULE for cause in self.causes)
        if added := self._learn(failed, symptoms):
            # Where one module after another is missing, the next recipe is likelier to have them all.
            climb = had_modules and any(cause.lack is Lack.MODULE for cause in added)
            return (self.next() if climb else None) or self._offer(self._rung_of(failed))
        causes = list(map(cause_in, symptoms))
        if failed.author == RULES and causes and all(cause and cause.lack in _BEYOND_PACKAGES for cause in causes):
            self.dead_end = str(causes[0])
            return None
        return self._climb()

    def after_build(self, failed: Recipe, step: str, log: str) -> Recipe | None:
        """`failed` did not get past the layer that is named `step`."""
        rung, end = self._rung_of(failed), tail(log, 30)
        if failed.author != RULES:
            return self._around(host, failed) if (host := unreachable_host(end)) else self.next()
        if step in ("services", *ServiceKind):
            self._plain, was_plain = True, self._plain
            mended = self.repairs.apply(rung[0], self.causes, plain=True)
            return None if was_plain or mended.services == failed.services else self._offer(rung)
        if step in (system_packages.LAYER, MORE_PACKAGES):
            self._barred.update(FROM_DEBIAN if step == system_packages.LAYER else [Lack.MODULE])
            self.causes = tuple(cause for cause in self.causes if cause.lack not in self._barred)
            return self.next()
        if host := unreachable_host(end):
            return self._around(host, failed)
        # A module that a build misses is one that its tools need, and adding it to the last layer is too late.
        signs = [line for line in end.split("\n") if (cause := cause_in(line)) and cause.lack in FROM_DEBIAN]
        return self._offer(rung) if self._learn(failed, signs) else self._climb()

    def _learn(self, failed: Recipe, symptoms: Sequence[str]) -> list[Cause]:
        """Takes on, for each symptom, the first cause that something can be done about."""
        added = []
        for rung in self._rung_of(failed) if failed.author == RULES else ():
            known = self.causes
            for symptom in symptoms:
                causes = (each for each in self.repairs.causes_of(symptom) if each.lack not in self._barred)
                cause = next((each for each in causes if self._changes(rung, known, each)), None)
                if cause and cause not in added:
                    added.append(cause)
        self.causes += tuple(added)
        return added

    def _changes(self, rung: Recipe, known: tuple[Cause, ...], cause: Cause) -> bool:
        return self.repairs.apply(rung, (*known, cause)) != self.repairs.apply(rung, known)

    def _climb(self) -> Recipe | None:
        """Nothing is known of the cause, so the next recipe also gets the system packages that CI installs."""
        unused = [rung for rung in self._unused()[:1] if rung.author == RULES]
        if unused and _GUESS.lack not in self._barred and self._changes(unused[0], self.causes, _GUESS):
            self.causes += (_GUESS,)
        return self.next()

    def _around(self, host: str, failed: Recipe) -> Recipe | None:
        """Tries one recipe that may do without the host.

        If the recipe itself names it, that is the first that does not. Otherwise it is the last, which differs most.
        """
        self.dead_end = f"the build needs {host}, which cannot be reached"
        if host in self._hosts:
            return None
        self._hosts.add(host)
        others = [rung for rung in self._unused() if not _names(rung, host)]
        self.ladder = others if _names(failed, host) else others[-1:]
        return self.next()

    def _offer(self, rungs: list[Recipe]) -> Recipe | None:
        for recipe in rungs:
            if recipe.author == RULES:
                marks = [cause.name or "ci" for cause in self.causes] + (["plain"] if self._plain else [])
                name = "+".join([recipe.name, *marks])
                recipe = replace(self.repairs.apply(recipe, self.causes, self._plain), name=name)
            self.tried += (recipe.name,)
            return recipe
        return None

    def _unused(self) -> list[Recipe]:
        used = set(map(rung_name, self.tried))
        return [recipe for recipe in self.ladder if recipe.name not in used]

    def _rung_of(self, recipe: Recipe) -> list[Recipe]:
        return [rung for rung in self.ladder if rung.name == rung_name(recipe.name)]


def rung_name(name: str) -> str:
    """The name that a mended recipe had in its language's ladder."""
    return name.partition("+")[0]


def _names(recipe: Recipe, host: str) -> bool:
    layers = (*recipe.layers, recipe.install)
    return any(
        f"//{host}" in text or f"@{host}" in text for each in layers for text in (each.script, *each.files.values())
    )
