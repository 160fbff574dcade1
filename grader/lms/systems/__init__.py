"""One module or folder for each LMS, in both directions."""
