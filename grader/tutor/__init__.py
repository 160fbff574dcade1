"""What a term asks of a tutor: extensions, marking, corrections, appeals and next year."""
