"""A backlog: many issues about one revision, with a row for each and what they have in common."""
