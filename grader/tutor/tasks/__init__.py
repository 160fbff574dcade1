"""Long work that a tutor begins on a page, and that the server's queue carries out."""
