-- One run of a candidate's tests. The parts `trial` and `validation` name their runs by id.
CREATE TABLE test_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    candidate_id TEXT NOT NULL,
    timed_out INTEGER NOT NULL,
    output TEXT NOT NULL,
    seconds REAL NOT NULL
);
CREATE INDEX test_runs_of ON test_runs (candidate_id);

-- Where the outcome is 'unloaded', `test` is the start of the ids in a file that did not load.
CREATE TABLE test_results (
    run_id INTEGER NOT NULL REFERENCES test_runs ON DELETE CASCADE,
    test TEXT NOT NULL,
    outcome TEXT NOT NULL,
    message TEXT NOT NULL DEFAULT '',
    seconds REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (run_id, test, outcome)
) WITHOUT ROWID;

-- Format 1 kept the runs inside those parts. Each gets an id made from its part's row and its place in the part.
CREATE TEMP VIEW inline_runs AS
SELECT parts.rowid * 3 + place.column2 AS id, candidate_id, json_extract(value, place.column3) AS run
FROM parts JOIN (VALUES
    ('trial', 0, '$.pair.before'), ('trial', 1, '$.pair.after'), ('trial', 2, '$.base'),
    ('validation', 0, '$.last.before'), ('validation', 1, '$.last.after')
) AS place ON name = place.column1
WHERE json_type(value, place.column3) = 'object';

INSERT INTO test_runs
SELECT id, candidate_id, json_extract(run, '$.timed_out'), json_extract(run, '$.output'), json_extract(run, '$.seconds')
FROM inline_runs;
INSERT INTO test_results (run_id, test, outcome)
SELECT inline_runs.id, each.key, each.value FROM inline_runs, json_each(run, '$.results') AS each;
INSERT INTO test_results (run_id, test, outcome)
SELECT inline_runs.id, each.value, 'unloaded' FROM inline_runs, json_each(run, '$.unloaded') AS each;
DROP VIEW inline_runs;

UPDATE parts SET value = json_object(
    'before', rowid * 3, 'after', rowid * 3 + 1, 'base', iif(json_type(value, '$.base') = 'object', rowid * 3 + 2, NULL)
) WHERE name = 'trial';
UPDATE parts SET value = json_set(value, '$.last', json_object('before', rowid * 3, 'after', rowid * 3 + 1))
WHERE name = 'validation';
