"""How the report reads a collection's tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from suppmapp.spreadsheets import text_columns


@dataclass(frozen=True)
class Tables:
    """The paths of tables by name. Cells are text, and a table that does not exist has no rows."""

    paths: Mapping[str, str]

    def columns(self, table: str, *names: str) -> list[list[str]]:
        return text_columns(self.paths[table], names) if table in self.paths else [[]] * len(names)

    def rows(self, table: str, *names: str) -> Iterator[tuple[str, ...]]:
        return zip(*self.columns(table, *names), strict=True)
