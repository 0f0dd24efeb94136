"""XML files, plain or zipped, as trees whose elements know their lines."""

import math
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from lxml import etree

from suppmapp.errors import InputError
from suppmapp.reading.text import check_size

# lxml ships no types.
Element = Any


def element_error(cause: str, element: Element) -> InputError:
    """Return the error for a fault at an element. `read` adds the file's name."""
    return InputError(cause, line=element.sourceline)


class _NothingOutside(etree.Resolver):
    """Answers for the DTD that a file names, so that no other file or host is ever opened."""

    def resolve(self, url: str, public_id: str, context: object) -> object:
        return self.resolve_string(" ", context)


def load(path: Path) -> Element:
    """Return the root element of an XML file, or of the score in a compressed MusicXML file."""
    check_size(path.stat().st_size, path)
    if not zipfile.is_zipfile(path):
        data = path.read_bytes()
        if data.startswith(b"PK"):
            raise InputError("is not a complete zip archive", path)
        return _parse(data, path)
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), path)
            return _parse(archive.read(_score_name(archive, path)), path)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError("is a damaged or encrypted zip archive", path) from error


def _score_name(archive: zipfile.ZipFile, path: Path) -> str:
    names = archive.namelist()
    if "META-INF/container.xml" in names:
        container = _parse(archive.read("META-INF/container.xml"), path)
        for rootfile in container.iter("{*}rootfile"):
            if rootfile.get("full-path") in names:
                return str(rootfile.get("full-path"))
    # Programs disagree on how a name with accents is stored, and some write no container.
    scores = [n for n in names if re.fullmatch(r"(?!META-INF|__MACOSX).*\.(music)?xml", n)]
    if len(scores) != 1:
        raise InputError("is a zip archive that does not say which of its files is a score", path)
    return scores[0]


def _parse(data: bytes, path: Path) -> Element:
    # Ids go unchecked, because real files repeat them and start them with digits.
    parser = etree.XMLParser(
        remove_comments=True, remove_pis=True, collect_ids=False, resolve_entities="internal"
    )
    parser.resolvers.add(_NothingOutside())
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+, column \d+$", "", error.msg).strip()
        raise InputError(f"this is not well-formed XML: {cause}", path, error.lineno) from error


def number(text: str | None, element: Element, name: str = "") -> float:
    """Return the number that an element, or its attribute `name`, must hold."""
    try:
        value = float(text or "")
    except ValueError:
        value = math.nan
    if not abs(value) < 1e12:
        place = f"`{name}` of <{element.tag}>" if name else f"<{element.tag}>"
        raise element_error(f"{place} must be a number, not {(text or '')[:40]!r}", element)
    return value
