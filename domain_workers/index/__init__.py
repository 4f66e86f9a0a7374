"""The two tiers: a word index of every file, and the analysis of each file that a query looks at."""
