-- Flags, reviews and their resolutions were sentences, and become findings: JSON objects with a
-- kind and fields. The functions are in first_findings.py.
UPDATE results SET outline = typed_outline(outline), body = typed_body(body);

-- Only the form of a decision changes here, never what was decided, by whom or when.
DROP TRIGGER decisions_stay;
UPDATE decisions SET value = typed_resolution(value) WHERE kind = 'resolved' AND value IS NOT NULL;
CREATE TRIGGER decisions_stay BEFORE UPDATE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
