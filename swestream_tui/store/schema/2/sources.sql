-- A source that failed for a cause that may pass, such as an outage, is read again at `retry_at`.
ALTER TABLE readings ADD COLUMN failures INTEGER NOT NULL DEFAULT 0;
ALTER TABLE readings ADD COLUMN retry_at REAL;
CREATE INDEX retried_readings ON readings (retry_at) WHERE retry_at IS NOT NULL;

-- Finds a commit that a fork shares with another repository.
CREATE INDEX candidates_by_commit ON candidates (merge_commit) WHERE fingerprint IS NOT NULL;
