"""The errors that users are meant to read. Anything else that is raised is a bug."""

from os import PathLike


class SuppmappError(Exception):
    """Root of this package's errors. Its message is complete without a traceback."""


class InputError(SuppmappError):
    """A file cannot be used. The message reads `file:line: cause`."""

    def __init__(
        self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        self.cause, self.path, self.line = cause, path, line
        place = ":".join(str(part) for part in (path, line) if part is not None)
        message = f"{place}: {cause}" if place else cause
        # The bytes of a file name that is not UTF-8 could not be printed.
        super().__init__(message.encode(errors="surrogateescape").decode(errors="backslashreplace"))


class LimitError(InputError):
    """The input is past a stated limit, which the message names."""


class MethodError(InputError):
    """A user's own method failed. The message names its file and line."""


class ParameterError(SuppmappError, ValueError):
    """A parameter or an array is out of range."""


def require(condition: object, message: str) -> None:
    """Raise a `ParameterError` unless the condition holds."""
    if not condition:
        raise ParameterError(message)
