"""One module per evidence channel."""
