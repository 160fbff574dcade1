-- The server's one signing key. An LMS knows it from registration, so it outlasts a term.
CREATE TABLE lti_keys (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    private TEXT NOT NULL,
    public TEXT NOT NULL
);

CREATE TABLE lti_platforms (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    deployment TEXT NOT NULL,  -- empty if the LMS gave none: allowing a course then fixes it
    login_url TEXT NOT NULL,
    token_url TEXT NOT NULL,
    keys_url TEXT NOT NULL,
    audience TEXT NOT NULL,
    sites TEXT NOT NULL,  -- the origins that may be called, and may frame a page, between spaces
    UNIQUE (issuer, client_id)
);

CREATE TABLE lti_invitations (
    token_digest TEXT PRIMARY KEY,
    sites TEXT NOT NULL,
    ends_at TEXT NOT NULL
);

-- The LMS's courses from which a teacher has come. Nobody enters from one that is not allowed.
CREATE TABLE lti_courses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform INTEGER NOT NULL REFERENCES lti_platforms (id) ON DELETE CASCADE,
    deployment TEXT NOT NULL,
    context TEXT NOT NULL,
    title TEXT NOT NULL,
    asker_subject TEXT NOT NULL,
    asker_name TEXT NOT NULL,
    allowed INTEGER NOT NULL DEFAULT 0,
    members_url TEXT NOT NULL DEFAULT '',
    columns_url TEXT NOT NULL DEFAULT '',
    scopes TEXT NOT NULL DEFAULT '',
    our_url TEXT,  -- where this server ran when someone last came from it
    read_at TEXT,
    read_after TEXT NOT NULL DEFAULT '',
    read_problem TEXT NOT NULL DEFAULT '',
    send_after TEXT NOT NULL DEFAULT '',
    send_problem TEXT NOT NULL DEFAULT '',
    failures INTEGER NOT NULL DEFAULT 0,
    UNIQUE (platform, deployment, context)
);

CREATE TABLE lti_teachers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform INTEGER NOT NULL REFERENCES lti_platforms (id) ON DELETE CASCADE,
    subject TEXT NOT NULL,
    name TEXT NOT NULL,
    tutor TEXT COLLATE NOCASE REFERENCES web_tutors (name) ON DELETE SET NULL,  -- NULL: removed
    UNIQUE (platform, subject)
);

-- Whose last launch in a course was as a teacher. Moodle's class list calls some of them learners.
CREATE TABLE lti_teaching (
    course INTEGER NOT NULL REFERENCES lti_courses (id) ON DELETE CASCADE,
    subject TEXT NOT NULL,
    PRIMARY KEY (course, subject)
);

CREATE TABLE lti_learners (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform INTEGER NOT NULL REFERENCES lti_platforms (id) ON DELETE CASCADE,
    subject TEXT NOT NULL,
    institution_id TEXT NOT NULL,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    username TEXT NOT NULL,
    student TEXT REFERENCES students (id) ON DELETE CASCADE,  -- NULL: waits for the head tutor
    aside INTEGER NOT NULL DEFAULT 0,  -- unless they have said that this is no student
    UNIQUE (platform, subject)
);
CREATE INDEX lti_learners_by_student ON lti_learners (student);

CREATE TABLE lti_enrolments (
    learner INTEGER NOT NULL REFERENCES lti_learners (id) ON DELETE CASCADE,
    course INTEGER NOT NULL REFERENCES lti_courses (id) ON DELETE CASCADE,
    seen_at TEXT NOT NULL,
    PRIMARY KEY (learner, course)
);

CREATE TABLE lti_sessions (
    token_digest TEXT PRIMARY KEY,
    course INTEGER NOT NULL REFERENCES lti_courses (id) ON DELETE CASCADE,
    student TEXT REFERENCES students (id) ON DELETE CASCADE,
    tutor TEXT COLLATE NOCASE REFERENCES web_tutors (name) ON DELETE CASCADE,
    ends_at TEXT NOT NULL,
    hide_names INTEGER NOT NULL DEFAULT 0,
    CHECK ((student IS NULL) != (tutor IS NULL))
);
CREATE INDEX lti_sessions_by_student ON lti_sessions (student);
CREATE INDEX lti_sessions_by_tutor ON lti_sessions (tutor);

-- The columns of the LMS's gradebook that it has itself tied to an assignment.
CREATE TABLE lti_columns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    course INTEGER NOT NULL REFERENCES lti_courses (id) ON DELETE CASCADE,
    url TEXT NOT NULL,
    assignment TEXT NOT NULL,
    listed_as TEXT,  -- the assignment under which the LMS last listed it
    maximum REAL,  -- and the points that it was then out of
    UNIQUE (course, url)
);

-- What each cell there should hold, and how far that has got.
CREATE TABLE lti_scores (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    lms_column INTEGER NOT NULL REFERENCES lti_columns (id) ON DELETE CASCADE,
    learner INTEGER NOT NULL REFERENCES lti_learners (id) ON DELETE CASCADE,
    student TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    earned REAL,  -- NULL empties the cell
    possible REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',  -- or held; then sent, and confirmed or differs
    tries INTEGER NOT NULL DEFAULT 0,
    send_after TEXT NOT NULL DEFAULT '',
    problem TEXT NOT NULL DEFAULT '',
    tried_at TEXT,  -- NULL while the LMS cannot have anything of ours
    shown REAL,  -- what the LMS holds, out of `possible`, where that differs
    UNIQUE (lms_column, learner)
);
CREATE INDEX lti_scores_by_state ON lti_scores (state);
CREATE INDEX lti_scores_by_learner ON lti_scores (learner);
CREATE INDEX lti_scores_by_student ON lti_scores (student);
