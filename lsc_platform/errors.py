"""The errors that users are meant to read."""


class UserError(Exception):
    """Something the user can mend. The message names the file or setting, and the remedy."""


class ChangedMeanwhileError(UserError):
    """One of the user's files changed while a step relied on it, so the step's work is void."""

    def __str__(self) -> str:
        return f"{self.args[0]} changed while it was in use. Run again."


class OutdatedWarning(UserWarning):
    """Results were read that the study's present files, settings or code would not give."""
