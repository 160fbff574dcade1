"""Code that runs in the warm process and in the jobs that it starts."""
