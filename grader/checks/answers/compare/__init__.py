"""Reading untrusted values, comparing them with the solution's, and showing them as text."""
