"""An author's tools: a new question, a preview, editing as a notebook, verify, and the demo."""
