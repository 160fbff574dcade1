-- The last gradebook export of each LMS, and each of Moodle's per-assignment worksheets.
CREATE TABLE lms_lists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    lms TEXT NOT NULL,
    per_assignment INTEGER NOT NULL,
    source TEXT NOT NULL,
    columns TEXT NOT NULL  -- JSON: the grade columns and their points
);

CREATE TABLE lms_rows (
    list INTEGER NOT NULL REFERENCES lms_lists (id) ON DELETE CASCADE,
    student TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    key TEXT NOT NULL,  -- what the LMS calls them in its downloads
    person TEXT NOT NULL,  -- JSON: their identity cells, and no marks
    PRIMARY KEY (list, student)
);

-- Choices that need making only once, such as an assignment's column. Never a token.
CREATE TABLE lms_settings (
    assignment TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (assignment, name)
);

-- Where each attempt came from in a download, and so where its feedback goes.
CREATE TABLE uploads (
    attempt INTEGER NOT NULL REFERENCES attempts (id) ON DELETE CASCADE,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    lms TEXT NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    stamp TEXT NOT NULL,  -- the time as the LMS gave it, with or without a zone; or empty
    return_address TEXT NOT NULL,
    PRIMARY KEY (attempt, lms)
);
CREATE INDEX uploads_by_key ON uploads (assignment, lms, key);
CREATE INDEX uploads_by_digest ON uploads (assignment, digest);

-- Work that matched nobody, or several. It waits here until a tutor assigns or ignores it.
CREATE TABLE held_uploads (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment TEXT NOT NULL,
    lms TEXT NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    stamp TEXT NOT NULL,
    details TEXT NOT NULL,  -- JSON
    files BLOB,  -- a zip; NULL once the tutor has decided
    student TEXT REFERENCES students (id) ON DELETE CASCADE,  -- to whom it was assigned
    UNIQUE (assignment, lms, key, digest, stamp)
);

-- What each student has been sent, by channel.
CREATE TABLE deliveries (
    assignment TEXT NOT NULL,
    channel TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (assignment, channel, student)
);
