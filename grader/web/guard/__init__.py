"""What stands before every route: sessions, the rule table, rate limits and headers."""
