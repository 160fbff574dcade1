"""Watching calls for their effects. Each limit on size is shared by the calls of one probe."""
