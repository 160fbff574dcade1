"""Taking rosters and submissions into the gradebook."""
