"""Reading what a student handed in, and planning how it is run."""
