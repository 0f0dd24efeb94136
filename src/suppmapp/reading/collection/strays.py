"""Files that share a suffix with music and plainly hold something else. Standard library only.

A file that may be a damaged piece is no stray: its reader names the fault.
"""

import re
from itertools import islice
from pathlib import Path

from suppmapp.errors import InputError
from suppmapp.reading.delimited import numeric_rows, parse_number

SAMPLE_BYTES = 4096
SAMPLE_ROWS = 12
FIRST_TAG = re.compile(r"<!--.*?(?:-->|$)|<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)[\s/>]", re.DOTALL)
# A web page under a score's name is a failed download, which the user should hear of.
SCORE_TAGS = ("score-partwise", "score-timewise", "mei", "html")
CATALOGUE_WORD = re.compile(
    r"\b(title|artist|album|composer|performer|track|song|piece|work|genre|file(name)?|name|url)s?\b"
)
TIME_WORD = re.compile(r"\b(t|times?|timestamp|start|onset|frame|beat)\b")


def is_stray(path: Path) -> bool:
    """Tell XML that is no score, such as `album.xml`, and a CSV list such as `tracklist.csv`."""
    try:
        with path.open("rb") as file:
            # Only ASCII matters here, in whichever encoding.
            text = file.read(SAMPLE_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    except OSError:
        return False
    if path.suffix.lower() == ".xml":
        root = next(filter(None, FIRST_TAG.findall(text)), "")
        return text.lstrip().startswith("<") and root not in ("", *SCORE_TAGS)
    lines = text.splitlines()[: -1 if len(text) > SAMPLE_BYTES // 2 - 2 else None][:SAMPLE_ROWS]
    # Most feature tables end here, at the cost of one search.
    if not lines or not re.search(r"[A-Za-z]{2}", lines[-1]):
        return False
    try:
        rows = [row.cells for row in islice(numeric_rows("\n".join(lines), path)[0], SAMPLE_ROWS)]
    except InputError:
        return False
    return len(rows) > 1 and _is_catalogue(rows)


def _is_catalogue(rows: list[list[str]]) -> bool:
    """Features are a dozen numbers, or have times, or have more numbers than names."""
    numbers = [cell for cell in rows[-1] if parse_number(cell) is not None]
    earlier, words = ([cell for cell in row if parse_number(cell) is None] for row in rows[-2:])
    # Words that stay the same from row to row name the file that the features are of.
    if len(numbers) >= 12 or not any(words) or words == earlier or len(rows[-1]) < 2:
        return False
    headers = [row for row in rows[:-1] if all(parse_number(cell) is None for cell in row)]
    names = " ".join(cell for row in headers[:3] for cell in row).lower().replace("_", " ")
    if len(CATALOGUE_WORD.findall(names)) >= 1 + bool(TIME_WORD.search(names)):
        return True
    counted = all(map(str.isdecimal, numbers)) and not TIME_WORD.search(names)
    return counted and all(
        2 * sum(parse_number(c) is None for c in row) >= len(row) for row in rows
    )
