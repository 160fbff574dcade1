"""Pages to read: worksheets on screen and on paper, and feedback."""
