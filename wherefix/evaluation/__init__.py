"""Running many cases, and scoring the predictions."""
