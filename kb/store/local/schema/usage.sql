-- When each note was first given in each session.
CREATE TABLE IF NOT EXISTS given (
    path TEXT NOT NULL, session TEXT NOT NULL, project TEXT NOT NULL, at TEXT NOT NULL,
    PRIMARY KEY (path, session)
);
