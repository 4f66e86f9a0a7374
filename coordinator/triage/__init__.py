"""Triage: what broke it, what fixed its like, and whose it is."""
