"""The only code that reads a repository or the cache. Every read has a budget."""
