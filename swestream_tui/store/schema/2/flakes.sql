-- The tests that have both passed and failed on the same code. `family` is what the ids of one test's cases share.
CREATE TABLE flaky_tests (
    repo TEXT NOT NULL,
    family TEXT NOT NULL,
    -- Whether it has been taken out of the lists of the tasks that the repository already had.
    applied INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (repo, family)
) WITHOUT ROWID;
