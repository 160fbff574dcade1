"""The operating system's guards: what a job may read, call and use up."""
