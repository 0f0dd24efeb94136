"""Settings of the version method `alignment`."""

from dataclasses import dataclass

from suppmapp.errors import require


@dataclass(frozen=True)
class AlignmentOptions:
    """Which pairs are aligned, and which of them count as versions.

    Attributes:
        harmony_candidates: How many of a piece's nearest by harmony are aligned with it, at least.
        structure_candidates: How many of its nearest by structure are.
        window_candidates: How many of its nearest by the index of windows are.
        max_distance: Two pieces are versions up to this distance, between 0 and 1.
        pairs: All pairs are aligned if there are at most this many. Otherwise the shortlists
            grow until they hold about this many.
    """

    harmony_candidates: int = 8
    structure_candidates: int = 2
    max_distance: float = 0.78
    pairs: int = 40_000
    window_candidates: int = 20

    def __post_init__(self) -> None:
        counts = (self.harmony_candidates, self.structure_candidates)
        require(
            min(counts) >= 0 and max(counts) > 0,
            "harmony_candidates and structure_candidates must be at least 0, and one above 0",
        )
        require(self.window_candidates >= 1, "window_candidates must be at least 1")
        require(self.pairs >= 0, "pairs must be at least 0")
        require(0 <= self.max_distance < 1, "max_distance must be at least 0 and below 1")
