"""Reading a query, scoring its candidates and choosing the matches."""
