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
