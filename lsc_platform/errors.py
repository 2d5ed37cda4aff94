"""The one error that users are meant to read."""


class UserError(Exception):
    """Something the user can mend. The message names the file or setting, and the remedy."""
