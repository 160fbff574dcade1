"""What students and staff are given: notebooks, scripts, keys and autograder zips."""
