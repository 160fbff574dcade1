-- Forms that the server has acted on, so that one sent again does not act again.
CREATE TABLE web_sent_forms (
    digest TEXT PRIMARY KEY,
    student TEXT,  -- who sent it, unless that was a tutor or a stranger
    sent_at TEXT NOT NULL,
    answer BLOB  -- sealed with a key that only the sender can make; NULL until the form is answered
);
CREATE INDEX web_sent_forms_by_time ON web_sent_forms (sent_at);
