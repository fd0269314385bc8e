-- What each review kept and dropped. `kept` and `dropped` are JSON lists.
CREATE TABLE IF NOT EXISTS reviews (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL, at TEXT NOT NULL, reviewer TEXT NOT NULL,
    automatic INTEGER NOT NULL, status TEXT NOT NULL, message TEXT NOT NULL, runs INTEGER NOT NULL,
    requests INTEGER NOT NULL, cost_usd REAL NOT NULL, kept TEXT NOT NULL, dropped TEXT NOT NULL
);
