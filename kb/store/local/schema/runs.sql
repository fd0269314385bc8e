-- Redacted runs. A run that changes is deleted and inserted again, so it gets a new `seq` and no stamp.
CREATE TABLE IF NOT EXISTS runs (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    key INTEGER NOT NULL UNIQUE,  -- a hash of the id, for tables that outlive the run
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    finished_at TEXT NOT NULL,
    digest INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS runs_by_time ON runs (finished_at);
CREATE INDEX IF NOT EXISTS runs_by_project ON runs (project, finished_at);
CREATE INDEX IF NOT EXISTS runs_by_session ON runs (session, finished_at);

-- Runs that a model has not reviewed. `level` is 0 with no stamp, and 1 with the built-in reviewer's.
CREATE TABLE IF NOT EXISTS runs_due (seq INTEGER PRIMARY KEY, level INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS runs_due_by_level ON runs_due (level);
CREATE TRIGGER IF NOT EXISTS runs_due_follows_runs AFTER DELETE ON runs
BEGIN DELETE FROM runs_due WHERE seq = old.seq; END;

-- Runs that a sweep must not read back in. Naming their log restores them, unless `for_good`.
CREATE TABLE IF NOT EXISTS runs_removed (
    key INTEGER PRIMARY KEY, for_good INTEGER NOT NULL, finished_at TEXT NOT NULL
);

-- Hashes of the ends of answers that were forgotten or purged, which the next run must not repeat.
CREATE TABLE IF NOT EXISTS purged_answers (key INTEGER PRIMARY KEY);

-- Enough to recognise a purged text when it is read again, and not the text.
CREATE TABLE IF NOT EXISTS purged_texts (
    digest BLOB PRIMARY KEY, length INTEGER NOT NULL, first TEXT NOT NULL, last TEXT NOT NULL
);

-- How far each log has been read: offsets and hashes, no text. `log` is a hash of its path.
-- `gaps` says that some of its runs were removed or left out.
CREATE TABLE IF NOT EXISTS logs (log INTEGER PRIMARY KEY, gaps INTEGER NOT NULL, cursor TEXT NOT NULL);

-- The runs that each log holds, and where.
CREATE TABLE IF NOT EXISTS log_runs (
    log INTEGER NOT NULL, key INTEGER NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (log, key)
) WITHOUT ROWID;
