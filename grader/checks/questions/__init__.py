"""What an author declares: questions, parts, mistakes, and the answer-type interface."""
