"""How cosift's complaints reach the caller."""

import inspect
import warnings


class InputError(ValueError):
    """The data or an argument was refused. The message names the cause and the mend."""


class CosiftWarning(UserWarning):
    """Something was guessed, dropped or ignored, or makes the result doubtful."""


def warn(message: str) -> None:
    """Warns at the line that called cosift."""
    level = 1
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, CosiftWarning, stacklevel=level)
