"""What a tutor does. Start at `facade.py`, which names every operation."""
