"""Running a solution and judging observations against it. Copied into autograder.zip."""
