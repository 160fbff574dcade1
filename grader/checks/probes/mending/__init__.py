"""The search for a small change that mends a function. It runs beside the student's code."""
