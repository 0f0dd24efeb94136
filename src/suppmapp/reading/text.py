"""The one place where a file's bytes become text. Standard library only."""

from pathlib import Path

from suppmapp.errors import InputError, LimitError

MAX_BYTES = 200_000_000


def check_size(size: int, path: Path, limit: int = MAX_BYTES) -> None:
    """Refuse a file with more bytes than any score or table has."""
    if size > limit:
        raise LimitError(f"is larger than the limit of {limit // 10**6} MB", path)


def read_text(path: Path, *, encoding: str = "utf-8-sig", errors: str = "strict") -> str:
    """Return a file's text with plain line ends.

    Scores pass `errors="replace"`, since only their titles, comments and lyrics go beyond ASCII.
    """
    advice = 'is not UTF-8 text; save it as UTF-8 (in a spreadsheet, "CSV UTF-8")'
    try:
        check_size(path.stat().st_size, path)
        text = path.read_text(encoding=encoding, errors=errors)
    except UnicodeDecodeError as error:
        raise InputError(advice, path, error.object.count(b"\n", 0, error.start) + 1) from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from error
    if "\0" in text:
        raise InputError(advice, path)
    return text
