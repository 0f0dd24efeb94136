"""A copy of a score with a rehearsal mark where each section starts."""

import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from lxml import etree

from suppmapp.boundaries.form.find import Form
from suppmapp.piece import Piece
from suppmapp.reading.notation import xmltree
from suppmapp.reading.notation.grid import bar_numbers
from suppmapp.reading.notation.humdrum import jazz, kern
from suppmapp.reading.notation.humdrum.spines import written_score

_NOTES = re.compile(rb"(\xef\xbb\xbf)?+\s*[^!*=\s]")
_CONTAINER = '<container><rootfiles><rootfile full-path="score.musicxml"/></rootfiles></container>'


def rehearsal_marks(form: Form, piece: Piece, numbers: Sequence[int]) -> dict[int, str]:
    """Return texts such as "Exposition - A (C major)", by place among a file's bar `numbers`."""
    parts = {one.start: one.function for one in form.top.rows()} if form.top else {}
    marks: dict[int, str] = {}
    seen, place = set(), 0
    for one in form.coarse.rows():
        bar = piece.span(one.start, one.end).first_bar
        places = [index for index, number in enumerate(numbers) if number == bar]
        if places and (bar, one.label) not in seen:
            seen.add((bar, one.label))
            # A trio may be numbered from 1 again.
            place = next((index for index in places if index > place or not marks), places[0])
            part = parts.get(one.start, "").capitalize()
            words = [f"{part} -" * bool(part and not one.function), one.label, one.function]
            marks.setdefault(place, " ".join(filter(None, [*words, one.key and f"({one.key})"])))
    return marks


def marked_humdrum(path: Path, form: Form, piece: Piece) -> bytes:
    """Add a comment above the bar line of each mark, which Verovio prints. Nothing else changes."""
    kind, reader = ("**jazz", jazz) if path.suffix.lower() == ".jazz" else ("**kern", kern)
    passages = written_score(path, {kind: reader.read_token}, kind).passages
    lines = path.read_bytes().splitlines(keepends=True)
    ending = lines[0][len(lines[0].rstrip(b"\r\n")) :]
    marks = rehearsal_marks(form, piece, bar_numbers(passages).tolist())
    for place, text in sorted(marks.items(), reverse=True):
        first_notes = (line for line, record in enumerate(lines) if _NOTES.match(record))
        line = passages[place].line - 1 if passages[place].line else next(first_notes)
        lines.insert(line, b"!!LO:REH:t=" + text.encode() + ending)
    return b"".join(lines)


def marked_musicxml(path: Path, form: Form, piece: Piece, *, zipped: bool) -> bytes:
    """Add the marks to the first part."""
    root = xmltree.load(path)
    timewise = root.tag == "score-timewise"
    bars = root.findall("measure" if timewise else "part[1]/measure")
    written = [re.match(r"\s*(\d{1,9})", bar.get("number", "")) for bar in bars]
    numbers = [int(digits[1]) if digits else -1 for digits in written]
    if max(numbers, default=0) < 1 and piece.bars is not None and piece.steps:
        numbers = [int(piece.bars[0]) + place for place in range(len(bars))]
    for place, text in rehearsal_marks(form, piece, numbers).items():
        bar = bars[place].find("part") if timewise else bars[place]
        direction = etree.Element("direction", placement="above")
        etree.SubElement(etree.SubElement(direction, "direction-type"), "rehearsal").text = text
        timed = (
            index for index, child in enumerate(bar) if child.tag in ("note", "forward", "harmony")
        )
        bar.insert(next(timed, 0), direction)
    text = etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True)
    if not zipped:
        return text
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("mimetype"), "application/vnd.recordare.musicxml")
        for name, content in (("META-INF/container.xml", _CONTAINER), ("score.musicxml", text)):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
