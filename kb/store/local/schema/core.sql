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
