-- What guards matched among the stored runs. `rule` is a hash of a note's guards and of where it holds,
-- so none of these tables has the text of a note or a call. See kb/runs/guard_matches.py.

-- Each rule has been tried on the runs up to `seq`.
CREATE TABLE guard_trials (rule INTEGER PRIMARY KEY, seq INTEGER NOT NULL);

CREATE TABLE guard_matches (
    rule INTEGER NOT NULL,
    finished_at TEXT NOT NULL,
    seq INTEGER NOT NULL,
    position INTEGER NOT NULL,
    run TEXT NOT NULL,
    outcome TEXT NOT NULL,
    PRIMARY KEY (rule, finished_at, seq, position)
) WITHOUT ROWID;
CREATE INDEX guard_matches_by_run ON guard_matches (seq);

-- How many calls each run has. `project` is a hash.
CREATE TABLE call_counts (seq INTEGER PRIMARY KEY, project INTEGER NOT NULL, calls INTEGER NOT NULL);

CREATE TRIGGER guard_matches_follow_runs AFTER DELETE ON runs
BEGIN
    DELETE FROM guard_matches WHERE seq = old.seq;
    DELETE FROM call_counts WHERE seq = old.seq;
END;

-- A run that is read again may gain the text that its calls added.
CREATE TRIGGER guard_trials_follow_runs AFTER UPDATE ON runs
BEGIN UPDATE guard_trials SET seq = old.seq - 1 WHERE seq >= old.seq; END;
