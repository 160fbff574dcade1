-- Groups of near-identical answers whose different marks a marker has looked at and let stand.
CREATE TABLE second_looks (
    assignment TEXT NOT NULL,
    part TEXT NOT NULL,
    stamp TEXT NOT NULL,  -- a digest of the group's attempts and scores
    PRIMARY KEY (assignment, part, stamp)
);
