"""A student's tests as data: what they would do to the code under test, and what they claim.

The tests run with a stand-in for that code, so the solution and its faulty versions never come
near them. The judge then plays the steps on each version.
"""
