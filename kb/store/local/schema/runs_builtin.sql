-- What the built-in reviewer's rules found in each run. The file's name sorts after runs.sql, which the trigger needs.
CREATE TABLE IF NOT EXISTS builtin_findings (
    seq INTEGER NOT NULL,
    position INTEGER NOT NULL,
    run TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    project TEXT NOT NULL,
    everywhere INTEGER NOT NULL,
    session TEXT NOT NULL,
    finished_at TEXT NOT NULL,
    details TEXT NOT NULL,
    PRIMARY KEY (seq, position)
);

-- Findings quote their run, so they must not outlive it. A run that changes is deleted and stored again.
CREATE TRIGGER IF NOT EXISTS builtin_findings_follow_runs AFTER DELETE ON runs
BEGIN DELETE FROM builtin_findings WHERE seq = old.seq; END;
