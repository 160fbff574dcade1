-- Each download that was taken in and changed something, so that it can be undone.
CREATE TABLE intakes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment TEXT NOT NULL,
    source TEXT NOT NULL,
    at TEXT NOT NULL,
    finished INTEGER NOT NULL
);

-- The attempts that were in a download, and what was known of each before it.
CREATE TABLE intake_attempts (
    intake INTEGER NOT NULL REFERENCES intakes (id) ON DELETE CASCADE,
    attempt INTEGER NOT NULL REFERENCES attempts (id) ON DELETE CASCADE,
    made INTEGER NOT NULL,  -- it was new
    gave_time INTEGER NOT NULL,  -- it was there, and had no time until then
    upload_before TEXT,  -- JSON: the LMS, and its row of `uploads` if any; NULL if unchanged
    PRIMARY KEY (intake, attempt)
);
CREATE INDEX intake_attempts_by_attempt ON intake_attempts (attempt);

-- The attempts of an undone intake stay, with their results and decisions, and do not count.
ALTER TABLE attempts ADD withdrawn INTEGER NOT NULL DEFAULT 0;
ALTER TABLE held_uploads ADD intake INTEGER REFERENCES intakes (id) ON DELETE SET NULL;

-- Version 1 recorded no intakes. One ends where the source changes, or after a pause.
CREATE TABLE earlier_intakes AS
SELECT *, max(iif(starts, id, 0)) OVER (PARTITION BY assignment ORDER BY id) AS intake FROM (
    SELECT id, assignment, source, received_at,
           source IS NOT lag(source) OVER earlier
           OR (julianday(received_at) - julianday(lag(received_at) OVER earlier)) * 86400 > 30
           AS starts
    FROM attempts WHERE id IN (SELECT attempt FROM uploads)
    WINDOW earlier AS (PARTITION BY assignment ORDER BY id)
);
INSERT INTO intakes SELECT id, assignment, source, received_at, 1 FROM earlier_intakes WHERE starts;
INSERT INTO intake_attempts SELECT intake, id, 1, 0, NULL FROM earlier_intakes;
DROP TABLE earlier_intakes;
-- Unmatched work joins its intake where the source's name leaves no doubt.
UPDATE held_uploads SET intake = (
    SELECT iif(count(*) = 1, max(id), NULL) FROM intakes
    WHERE assignment = held_uploads.assignment AND source = json_extract(details, '$.source')
);
