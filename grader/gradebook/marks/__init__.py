"""Marks, derived afresh each time from attempts, results, policy and decisions."""
