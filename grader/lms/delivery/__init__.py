"""What leaves the course folder: handouts, marks and feedback."""
