"""One Gradescope autograder for a whole class: making it, and what it runs."""
