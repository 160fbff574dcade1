"""One module for each answer type. `compare` and `sampling` hold what several of them share."""
