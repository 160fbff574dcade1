"""What people read: handouts, feedback, print and the report."""
