"""What a question declares, the probes, the answer types and the verdicts.

This package is copied into each autograder.zip, so it imports only `errors`, numpy, pandas, scipy
and sympy.
"""
