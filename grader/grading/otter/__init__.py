"""The only code that knows otter: points, autograder zips, and running stock otter."""
