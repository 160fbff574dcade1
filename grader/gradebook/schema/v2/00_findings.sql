-- Flags, reviews and their resolutions were sentences, and become findings: JSON objects with a
-- kind and fields. The functions are in first_findings.py.
UPDATE results SET outline = typed_outline(outline), body = typed_body(body);

-- Only the form of a decision changes here, never what was decided, by whom or when.
DROP TRIGGER decisions_stay;
UPDATE decisions SET value = typed_resolution(value) WHERE kind = 'resolved' AND value IS NOT NULL;
CREATE TRIGGER decisions_stay BEFORE UPDATE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;

-- A server of the first release may still be running. It must not put sentences back.
CREATE TRIGGER results_hold_findings BEFORE INSERT ON results
WHEN 'text' IN (json_type(NEW.outline, '$.flags[0]'), json_type(NEW.outline, '$.review[0]'))
BEGIN SELECT RAISE(ABORT, 'grader was upgraded: stop this command or server and start it again'); END;
CREATE TRIGGER resolutions_hold_findings BEFORE INSERT ON decisions
WHEN NEW.kind = 'resolved' AND EXISTS (SELECT 1 FROM json_each(NEW.value) WHERE type = 'text')
BEGIN SELECT RAISE(ABORT, 'grader was upgraded: stop this command or server and start it again'); END;
