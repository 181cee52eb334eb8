"""The look ahead at shared layers, and what the forecast makes of it."""

import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.forecast import TYPICAL_LAYER
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.domain.resources import Limits
from swestream_tui.engine.survey import Survey
from swestream_tui.services import open_services
from swestream_tui.store import resources
from swestream_tui.store.views import forecast
from tests.support.waiting import add_waiting

MIB = 2**20


@pytest.mark.sandbox
async def test_a_layer_is_counted_once_until_it_is_built_and_then_tells_the_size_of_its_like(workspace, settings, db):
    def recipe(year):
        script = f"head -c 2M /dev/zero >/packages # {workspace.key} {year}"
        return Recipe("dated", (), (Layer("dependencies", script),), Layer("install", ""))

    async def recipe_of(candidate):
        if candidate.id == "spans-6":
            return Recipe("wrong", (), (Layer("variables", "", env={"no-name": "1"}),), Layer("install", ""))
        return recipe(int(candidate.id[-1]) // 2)

    await add_waiting(db, "made/spans", 7)
    async with open_services(workspace, settings, db) as services:
        images, limits = services.runtime.images, Limits(1, 2**30, 2**30)
        await images.base(limits, Activity())
        survey = Survey(db, images, recipe_of)
        await survey.look()
        assert await resources.ahead(db) == {"made/spans": [round(TYPICAL_LAYER), 0] * 3 + [0]}
        built = await images.shared(recipe(0), limits, Activity())
        await survey.look()
        await images.remove(built)
    [ahead] = (await resources.ahead(db)).values()
    assert ahead == pytest.approx([0, 0, 2 * MIB, 0, 2 * MIB, 0, 0], rel=0.1)
    expected = (await forecast.of_run(db, settings)).cost.disk
    assert expected == pytest.approx(sum(ahead) + 7 * 0.005 * 2**30)
