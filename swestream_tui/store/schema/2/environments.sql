-- The candidates that were rejected without a try, because their neighbours had all failed for this cause.
CREATE TABLE untried (
    candidate_id TEXT PRIMARY KEY,
    repo TEXT NOT NULL,
    cause TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX untried_for ON untried (repo, cause);

-- The recipes that were stopped as repairs, each with the value that environment.repair_storage then had.
CREATE TABLE outgrown_recipes (
    repo TEXT NOT NULL,
    name TEXT NOT NULL,
    merged_at INTEGER NOT NULL,
    storage INTEGER NOT NULL,
    PRIMARY KEY (repo, name, merged_at)
) WITHOUT ROWID;
