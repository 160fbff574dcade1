"""Canvas, by its files and over its REST API."""
