"""Settings for the six stages."""

from typing import Annotated

from pydantic import ByteSize, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from swestream_tui.settings.machine import GIB, Room
from swestream_tui.settings.section import Section


class SelectSettings(Section):
    timeout_minutes: PositiveFloat = 15
    max_per_repo: PositiveInt = 20
    max_source_files: PositiveInt = 15
    max_source_lines: PositiveInt = 1000
    max_total_lines: PositiveInt = 20_000


class EnvironmentSettings(Section):
    timeout_minutes: PositiveFloat = 90
    repair_minutes: PositiveFloat = 20
    repair_storage: Room = ByteSize(3 * GIB)
    give_up_after: NonNegativeInt = 5


class TestsSettings(Section):
    timeout_minutes: PositiveFloat = 60
    run_minutes: PositiveFloat = 10
    suite_seconds: NonNegativeFloat = 60
    hang_seconds: PositiveFloat = 15


class ValidateSettings(Section):
    timeout_minutes: PositiveFloat = 30
    pairs: Annotated[int, Field(ge=1, le=50)] = 2
    extra_pairs: Annotated[int, Field(ge=0, le=50)] = 3


class DescribeSettings(Section):
    timeout_minutes: PositiveFloat = 15


class ReviewSettings(Section):
    timeout_minutes: PositiveFloat = 15
    hold_all: bool = False


class LimitsSettings(Section):
    attempts: PositiveInt = 3
    failed_reviews: PositiveInt = 3
