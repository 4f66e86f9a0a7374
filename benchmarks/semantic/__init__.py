"""Mining and training for the semantic channel."""
