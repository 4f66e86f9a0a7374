"""Expected failures. The command line prints one as a single line; anything else is a bug."""


class WherefixError(Exception):
    """A failure that the user can cure. Its message names the cause and the cure in one line."""
