-- What has been imported. `checksum` is that of the candidate's history in the bundle. `revision` is the candidate's
-- after it took that history on, and NULL if it kept its own.
CREATE TABLE imports (
    candidate_id TEXT NOT NULL REFERENCES candidates (id),
    checksum TEXT NOT NULL,
    revision INTEGER,
    PRIMARY KEY (candidate_id, checksum)
) WITHOUT ROWID;

-- An export that was given a name. `terms` is JSON: the options that decided what it holds.
CREATE TABLE releases (name TEXT PRIMARY KEY, terms TEXT NOT NULL, card TEXT NOT NULL, changes TEXT NOT NULL);

-- A task as it stood at a release. `digests` is JSON, with one for each field. `row` is what was written for it,
-- compressed; it is NULL for a folder, and for a task that --changed-since passed over.
CREATE TABLE released (
    release TEXT NOT NULL,
    candidate_id TEXT NOT NULL,
    digests TEXT NOT NULL,
    row BLOB,
    PRIMARY KEY (release, candidate_id)
);
