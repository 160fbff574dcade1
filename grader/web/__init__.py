"""The web app behind `grader serve`."""
