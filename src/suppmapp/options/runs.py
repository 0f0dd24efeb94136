"""What names one row of the tables of versions."""

from typing import NamedTuple

Setting = tuple[int, float]  # shingle and threshold


class Run(NamedTuple):
    """A method at one of its settings. Only pieces within `limit` of each other can match."""

    method: str
    shingle: int | None
    threshold: float | None
    limit: float | None
