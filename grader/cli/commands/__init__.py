"""One module for each section of `grader --help`. `main.py` lists their commands."""
