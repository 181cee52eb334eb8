ALTER TABLE candidates ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

-- A task now carries its own time limit and the version of the grader that proved it. Format 1 did not record the
-- limit, so its tasks get that release's default, or three times their longest run if that is more.
UPDATE parts SET value = json_set(
    value,
    '$.time_limit', max(600.0, 3 * CAST(json_extract(value, '$.seconds') + 0.999999 AS INTEGER)),
    '$.grader_version', 1
) WHERE name = 'validation';
