"""Each owner's numbers: drawn from the course secret, checked, stored, and set as a worksheet."""
