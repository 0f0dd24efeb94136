"""How the report reads a collection's tables."""

from collections.abc import Iterable, Sequence
from typing import Protocol


class Select(Protocol):
    """Gives some columns of a table, as text. A table that does not exist has no rows."""

    def __call__(self, table: str, *columns: str) -> Iterable[Sequence[str]]: ...
