"""Pure functions from paths to roles and domains."""
