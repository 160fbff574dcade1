CREATE TABLE web_settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE web_tutors (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    head INTEGER NOT NULL
);

-- One sign-in link for each person. Only the SHA-256 of its token is kept.
CREATE TABLE web_links (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    student TEXT UNIQUE REFERENCES students (id) ON DELETE CASCADE,
    tutor TEXT UNIQUE COLLATE NOCASE REFERENCES web_tutors (name) ON DELETE CASCADE,
    token_digest TEXT NOT NULL UNIQUE,
    made_at TEXT NOT NULL,
    used_at TEXT,
    CHECK ((student IS NULL) != (tutor IS NULL))
);

-- A session ends with the link that began it.
CREATE TABLE web_sessions (
    token_digest TEXT PRIMARY KEY,
    link INTEGER NOT NULL REFERENCES web_links (id) ON DELETE CASCADE,
    ends_at TEXT NOT NULL,
    hide_names INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX web_sessions_by_link ON web_sessions (link);

CREATE TABLE web_practice (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    label TEXT NOT NULL,  -- stands for the owner in the handout's stamp
    draws BLOB,  -- zlib JSON; NULL until the numbers are drawn
    made_at TEXT NOT NULL
);
CREATE INDEX web_practice_by_student ON web_practice (assignment, student);

CREATE TABLE web_jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    rank INTEGER NOT NULL,  -- lower goes first
    assignment TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    attempt INTEGER REFERENCES attempts (id) ON DELETE CASCADE,
    practice INTEGER REFERENCES web_practice (id) ON DELETE CASCADE,
    state TEXT NOT NULL DEFAULT 'waiting',  -- then running, and done or failed
    worker INTEGER,  -- the id of the process that took it
    tries INTEGER NOT NULL DEFAULT 0,
    outcome TEXT  -- JSON when done; the cause when failed
);
CREATE INDEX web_jobs_in_line ON web_jobs (state, rank, id);
CREATE INDEX web_jobs_by_attempt ON web_jobs (attempt);
CREATE INDEX web_jobs_by_practice ON web_jobs (practice);

-- Practice work, kept only until it has its feedback.
CREATE TABLE web_job_files (
    job INTEGER NOT NULL REFERENCES web_jobs (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (job, name)
);
