-- Released, so never edit it. To change a table, add the next file: see ../upgrades.py.

-- Single values, as JSON.
CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, value TEXT NOT NULL);

-- Each project checkout that kb has seen. `signature` changes when its name may have.
CREATE TABLE IF NOT EXISTS checkouts (
    root TEXT PRIMARY KEY, signature TEXT NOT NULL, project TEXT NOT NULL, root_commit TEXT NOT NULL
);

-- Notes and runs under `former` belong to `project` too.
CREATE TABLE IF NOT EXISTS project_names (
    project TEXT NOT NULL, former TEXT NOT NULL, PRIMARY KEY (project, former)
);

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

-- What the built-in reviewer's rules found in each run.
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

-- What each review kept and dropped. `kept` and `dropped` are JSON lists.
CREATE TABLE IF NOT EXISTS reviews (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL, at TEXT NOT NULL, reviewer TEXT NOT NULL,
    automatic INTEGER NOT NULL, status TEXT NOT NULL, message TEXT NOT NULL, runs INTEGER NOT NULL,
    requests INTEGER NOT NULL, cost_usd REAL NOT NULL, kept TEXT NOT NULL, dropped TEXT NOT NULL
);

-- One row for each request to a model, written before it is sent. It holds the worst case until the
-- reply settles it, so a request that a crash cut short still counts.
CREATE TABLE IF NOT EXISTS spending (
    id INTEGER PRIMARY KEY,
    day TEXT NOT NULL,  -- UTC
    review TEXT NOT NULL,  -- shared by the steps of one review; empty for a judge's request
    model TEXT NOT NULL,
    cost_usd REAL NOT NULL,
    tokens INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS spending_by_day ON spending (day);

-- What automatic reviews remember of a run that has no stamp. A changed run has another `digest`.
CREATE TABLE IF NOT EXISTS model_attempts (
    run TEXT NOT NULL,
    digest INTEGER NOT NULL,
    day TEXT NOT NULL,
    score REAL,  -- the judge's
    failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (run, digest)
);

-- When each note was first given in each session.
CREATE TABLE IF NOT EXISTS given (
    path TEXT NOT NULL, session TEXT NOT NULL, project TEXT NOT NULL, at TEXT NOT NULL,
    PRIMARY KEY (path, session)
);
