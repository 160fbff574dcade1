"""Work done outside the web process, so that it cannot delay a receipt."""
