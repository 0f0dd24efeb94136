"""What a function over a whole collection is given. The workflow fills these from its results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

Stored = dict[str, Any]  # arrays by name, as a function returns them and later gets them back


class Batch:
    """One value for each piece, or None where a piece has none.

    Attributes:
        keys: A name for each value, which changes whenever the value may have. Empty for None.
        problems: By place, why a piece has no value.
    """

    def __init__(self, values: Sequence[Any], keys: Sequence[str]) -> None:
        self._values, self.keys = values, keys
        self.problems: Mapping[int, str] = {}

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, place: int) -> Any:
        return self._values[place]

    def shared(self, place: int) -> Any:
        """The same, for a caller that asks again and again, and changes nothing in it."""
        return self[place]

    def each(self, describe: Callable[..., Any], *others: "Batch") -> list[Any]:
        """Return `describe(*values)` for each piece. The workflow keeps the answers for a rerun."""
        return [*map(describe, self, *others)]


class Files(dict[str, str]):
    """The paths of a rule's files, by name. There are none if it refused, with a `problem`."""

    problem = ""
