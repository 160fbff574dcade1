"""What is stored for LTI: platforms, their courses and people, and the marks on their way."""
