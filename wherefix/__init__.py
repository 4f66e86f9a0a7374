"""Name the files, functions and lines that an issue needs changed."""
