"""Comforts for authors: a preview page, and a question as a notebook and back."""
