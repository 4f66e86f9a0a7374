"""The code graph's types of edge, and their ends in a file."""
