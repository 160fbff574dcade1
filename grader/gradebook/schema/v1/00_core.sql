-- Times are ISO 8601 text in UTC. A column called `student` or `owner` marks a row as
-- that student's data, which is how export and erase find it.

CREATE TABLE students (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    section TEXT NOT NULL,
    active INTEGER NOT NULL
);

CREATE TABLE aliases (
    student TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    system TEXT NOT NULL,
    alias TEXT NOT NULL,
    PRIMARY KEY (student, system)
);
CREATE INDEX aliases_by_value ON aliases (system, alias);

CREATE TABLE group_members (
    assignment TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    group_id TEXT NOT NULL,
    PRIMARY KEY (assignment, student)
);
CREATE INDEX group_members_by_group ON group_members (assignment, group_id);

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    stated_at TEXT,  -- the time that came with the work, if any
    corrected_at TEXT,  -- the time that a tutor gave, which wins
    late INTEGER NOT NULL,  -- the LMS's own mark
    source TEXT NOT NULL,
    received_at TEXT NOT NULL,
    repairs INTEGER REFERENCES attempts (id) ON DELETE CASCADE
);
CREATE INDEX attempts_by_student ON attempts (assignment, student);
CREATE INDEX attempts_by_original ON attempts (repairs);

CREATE TABLE attempt_files (
    attempt INTEGER NOT NULL REFERENCES attempts (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    size INTEGER NOT NULL,
    PRIMARY KEY (attempt, name)
);

CREATE TABLE results (
    attempt INTEGER NOT NULL REFERENCES attempts (id) ON DELETE CASCADE,
    tests_digest TEXT NOT NULL,
    current INTEGER NOT NULL,  -- the one result of its attempt that marks are derived from
    graded_for TEXT NOT NULL,  -- the owner whose variant it was graded on
    version TEXT NOT NULL,
    accepted INTEGER NOT NULL,  -- the last decision to accept an answer that it reflects
    engine TEXT NOT NULL,
    graded_at TEXT NOT NULL,
    outline TEXT NOT NULL,  -- JSON: what a mark needs
    body BLOB NOT NULL,  -- zlib JSON: the whole result
    PRIMARY KEY (attempt, tests_digest)
);
CREATE UNIQUE INDEX one_current_result ON results (attempt) WHERE current;

-- Every human decision. The last row with the same assignment, owner, kind, subject and
-- attempt stands; a NULL value withdraws. An empty assignment or owner means all of them.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment TEXT NOT NULL,
    owner TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    attempt INTEGER REFERENCES attempts (id) ON DELETE CASCADE,
    value TEXT,
    who TEXT NOT NULL,
    why TEXT NOT NULL,
    at TEXT NOT NULL
);
CREATE INDEX decisions_by_owner ON decisions (assignment, owner, kind, subject);
CREATE INDEX decisions_by_attempt ON decisions (attempt);
CREATE TRIGGER decisions_stay BEFORE UPDATE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;

CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    why TEXT NOT NULL,
    mark TEXT NOT NULL  -- JSON: the mark after the change; the row before has the mark before
);
CREATE INDEX history_by_student ON history (assignment, student);
CREATE TRIGGER history_stays BEFORE UPDATE ON history
BEGIN SELECT RAISE(ABORT, 'the history is append-only'); END;
CREATE TRIGGER history_goes_only_with_its_student BEFORE DELETE ON history
WHEN EXISTS (SELECT 1 FROM students WHERE id = OLD.student)
BEGIN SELECT RAISE(ABORT, 'the history is append-only'); END;

CREATE TABLE exported_marks (
    assignment TEXT NOT NULL,
    target TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    value TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (assignment, target, student)
);

-- Who was dealt which written part to mark.
CREATE TABLE marking_shares (
    assignment TEXT NOT NULL,
    owner TEXT NOT NULL,
    part TEXT NOT NULL,
    marker TEXT NOT NULL,
    PRIMARY KEY (assignment, owner, part)
);
