"""Markdown and maths as HTML that loads nothing and runs nothing."""
