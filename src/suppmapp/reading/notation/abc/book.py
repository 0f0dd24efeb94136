"""The tunes in an ABC file, and their lines and titles. Standard library only."""

import codecs
import html
import re
import unicodedata
from collections import Counter
from pathlib import Path

from suppmapp.errors import InputError
from suppmapp.reading.text import read_text

# A line such as "A:|" is a note before a repeat sign, not a field.
FIELD = re.compile(r"([A-Zh-w+]):(?!(?<=[A-GZ]:)[|:])(.*)")
Lines = list[tuple[int, str]]

_TUNE = re.compile(r"\n[ \t]*X:[ \t]*([^\s%]*)")
_CHARSET = re.compile(r"\n(?:%%|I:) *(?:abc-charset|encoding) +([\w-]+)")
_COMMENT = re.compile(r"(?<!\\)%.*")
_QUOTED = re.compile(r'".*?"|!.*?!|\[\w:.*?\]')
_PROSE = re.compile(r"[h-t][a-z]*[h-t]")
_COMBINING = "\u0300\u0301\u0302\u0303\u0308\u0327\u0327\u030a\u0306\u030c\u030b\u0304\u0307\u0328"
_ACCENTS = dict(zip("`'^~\"c,ouvH=.;", _COMBINING, strict=True))
_LETTERS = {"ss": "ß", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "aa": "å", "AA": "Å"}
_LETTERS |= {"/o": "ø", "/O": "Ø", "/l": "ł", "/L": "Ł", "DH": "Ð", "dh": "ð", "TH": "Þ", "th": "þ"}
_ESCAPE = re.compile(
    rf"(\{{)?\\(?:u(?P<code>[0-9a-fA-F]{{4}})|(?P<octal>[0-3][0-7]{{2}})"
    rf"|(?P<letter>{'|'.join(_LETTERS)})|(?P<plain>[\\%&])"
    rf"|(?P<accent>[{re.escape(''.join(_ACCENTS))}])(?P<base>\{{\w\}}|\\i|\w))(?(1)\}})"
)


def tune_starts(text: str) -> dict[str, int]:
    """Return where each tune starts, by `X:` number. Of two tunes 1, the second is "1.2"."""
    uses: Counter[str] = Counter()
    starts = {}
    for found in _TUNE.finditer(f"\n{text}"):
        number = found[1]
        uses[number] += 1
        starts[number if uses[number] == 1 else f"{number}.{uses[number]}"] = found.start()
    return starts


def read_tune(path: Path, tune: str | None) -> Lines:
    """Return the numbered lines of the file's header and of one tune.

    Comments and prose are left out, and `%%` directives are written as `I:` fields.
    """
    text = read_text(path, errors="replace")
    if declared := _CHARSET.search(f"\n{text}"):
        try:
            encoding = codecs.lookup(declared[1]).name
        except LookupError:
            encoding = ""  # Only the title would suffer.
        # Editors convert a file to UTF-8 and leave its declaration as it was.
        if "\ufffd" in text and encoding.startswith(("iso", "cp", "mac", "koi", "shift", "euc")):
            text = read_text(path, encoding=encoding, errors="replace")
    starts = tune_starts(text)
    if tune is None and len(starts) > 1:
        raise InputError(f"the file holds {len(starts)} tunes; choose one by its X: number")
    if tune is not None and tune not in starts:
        raise InputError(f"the file has no tunes with X:{tune}")
    if not starts:
        return _content(text, 1)
    first = min(starts.values())
    start = first if tune is None else starts[tune]
    end = min((later for later in starts.values() if later > start), default=len(text))
    shared = [line for line in _content(text[:first], 1) if line[1][:2] in ("L:", "M:", "I:", "U:")]
    return shared + _content(text[start:end], 1 + text.count("\n", 0, start))


def _content(text: str, first_line: int) -> Lines:
    kept = []
    ended = in_block = False
    for number, raw in enumerate(text.split("\n"), first_line):
        line = raw.strip()
        if in_block or re.match(r"(%%|I:) *begin", line):
            in_block = not re.match(r"(%%|I:) *end", line)
            continue
        content = _COMMENT.sub("", f"I:{line[2:]}" if line.startswith("%%") else line).strip()
        # An empty line ends a tune, and prose may follow. Music after a stray empty line is kept.
        is_music = ended and "|" in content and not _PROSE.search(_QUOTED.sub("", content))
        if not line or (ended and not is_music and not FIELD.match(content)):
            ended = True
        elif content:
            ended &= not is_music and not content.startswith(("K:", "V:", "P:"))
            kept.append((number, content))
    return kept


def unescape(text: str) -> str:
    r"""Return the text that `Bourr\'ee`, `Bourr&eacute;e` or `Bourr\u00e9e` stands for."""

    def character(found: re.Match[str]) -> str:
        if found["code"] or found["octal"]:
            return chr(int(found["code"], 16) if found["code"] else int(found["octal"], 8))
        if found["accent"]:
            return found["base"].strip("{\\}") + _ACCENTS[found["accent"]]
        return found["plain"] or _LETTERS[found["letter"]]

    text = re.sub(r"(?<!\\)&#?\w+;", lambda found: html.unescape(found[0]), text)
    text = _ESCAPE.sub(character, text).encode(errors="replace").decode()
    return unicodedata.normalize("NFC", text)
