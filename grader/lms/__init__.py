"""File formats: users' tables, and what each LMS exports and imports."""
