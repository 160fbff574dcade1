-- What one question or shared draw gave one owner. Written once.
CREATE TABLE draws (
    assignment TEXT NOT NULL,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    params BLOB NOT NULL,  -- typed JSON, compressed with zlib
    seed INTEGER NOT NULL,
    UNIQUE (assignment, owner, name)
);

-- A cache of probes and expected observations. It can always be worked out again.
CREATE TABLE answer_keys (
    assignment TEXT NOT NULL,
    owner TEXT NOT NULL,
    question TEXT NOT NULL,
    digest TEXT NOT NULL,
    checked INTEGER NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (assignment, owner, question)
);

-- Each revision of the text that was made for an owner.
CREATE TABLE handouts (
    assignment TEXT NOT NULL,
    owner TEXT NOT NULL,
    revision TEXT NOT NULL,
    made_at TEXT NOT NULL
);
CREATE INDEX handouts_by_owner ON handouts (assignment, owner);
