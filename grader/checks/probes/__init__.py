"""Observing a namespace as plain data. Runs beside student code, so it knows no answer."""
