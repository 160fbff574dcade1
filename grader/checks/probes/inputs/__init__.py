"""Other inputs like an author's: which are valid, smaller ones, nearby ones, and trying them."""
