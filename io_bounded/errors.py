"""Expected failures. The command line prints one as a single line; anything else is a bug."""

from io_bounded.credentials.masking import masked_text


class WherefixError(Exception):
    """A failure that the user can cure. Its message names the cause and the cure in one line."""

    def __str__(self) -> str:
        """A message may quote any input."""
        return masked_text(super().__str__())
