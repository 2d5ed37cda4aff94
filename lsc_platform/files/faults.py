"""Say what the system refused, and what mends it."""

import errno
import os

from lsc_platform.errors import UserError

_FREE_SPACE = "Free disk space (`lsc clean` may help)"
_REMEDIES = {
    os.strerror(errno.ENOSPC): _FREE_SPACE,
    os.strerror(errno.EDQUOT): _FREE_SPACE,
    os.strerror(errno.EFBIG): "Raise the limit on a file's size (ulimit -f), or use another disk",
    os.strerror(errno.EACCES): "Close the program that has the file open, or mend its permissions",
    os.strerror(errno.EPERM): "Mend the file's permissions",
    os.strerror(errno.EROFS): "Set LSC_DATA to a folder that you can write to",
    os.strerror(errno.EMFILE): "Raise the limit on open files (ulimit -n)",
    os.strerror(errno.ENOMEM): "Close other programs, or use fewer --workers",
    os.strerror(errno.ENOTDIR): "Move the file that stands where a folder should be",
    os.strerror(errno.EEXIST): "Move the file that stands where a folder should be",
    os.strerror(errno.EISDIR): "Move the folder that stands where a file should be",
    # SQLite and NumPy have words of their own for a write that did not fit.
    "database or disk is full": _FREE_SPACE,
    "disk I/O error": "See that the disk works and has space",
    "unable to open database file": "See that the data folder can be written to and has space",
    "readonly database": "Set LSC_DATA to a folder that you can write to",
    " requested and ": "See that the disk has space, and that files may be this large",
}


def as_user_error(error: BaseException) -> UserError | None:
    """The error in the user's terms, or None if it is a fault of ours.

    Libraries wrap the system's errors in types of their own, so only the wording tells them apart.
    """
    if isinstance(error, UserError):
        return error
    cause = str(error).strip().partition("\n")[0]
    for wording, remedy in _REMEDIES.items():
        if wording in cause:
            return UserError(f"{cause}. {remedy}, and run again. Finished work is kept.")
    if isinstance(error, OSError):
        return UserError(f"{cause}.")
    return as_user_error(error.__cause__) if error.__cause__ else None
