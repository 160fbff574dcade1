-- Long work that a tutor began on a page. Its files are in the state folder, under tasks/.
CREATE TABLE web_tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    assignment TEXT NOT NULL,  -- empty for the whole course
    who TEXT NOT NULL,
    options TEXT NOT NULL,  -- JSON
    folder TEXT NOT NULL,
    applies INTEGER UNIQUE,  -- the task that was its preview
    made_at TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',  -- then running, and done or failed
    tries INTEGER NOT NULL DEFAULT 0,
    outcome TEXT NOT NULL DEFAULT '{}',  -- JSON: what it has done so far
    cause TEXT NOT NULL DEFAULT ''  -- why it failed
);
