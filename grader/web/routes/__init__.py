"""The pages, one module for each job. Who may open them is in `guard.rules`."""
