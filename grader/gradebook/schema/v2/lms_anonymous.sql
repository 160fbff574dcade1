-- The rows of a list that names nobody. Who they are follows from the work that they hand in.
CREATE TABLE lms_anonymous_rows (
    list INTEGER NOT NULL REFERENCES lms_lists (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    person TEXT NOT NULL,  -- JSON
    PRIMARY KEY (list, key)
);
