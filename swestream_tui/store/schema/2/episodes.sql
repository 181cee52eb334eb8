-- The tools that the solver was offered, as JSON. Empty in a rollout of format 1, where each command had a new shell.
ALTER TABLE rollouts ADD COLUMN tools TEXT NOT NULL DEFAULT '';
