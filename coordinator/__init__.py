"""One query from start to end, and the workers that serve it."""
