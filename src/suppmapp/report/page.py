"""The files of a report: one page, and for a large collection the scripts that it loads."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from pydantic_core import to_json

MAX_INLINE_BYTES = 12_000_000
PIECES_PER_CHUNK = 50

_ASSETS = Path(__file__).with_name("assets")
_START = 'import "main.js";'


def report_files(summary: Mapping[str, Any], details: Sequence[Any]) -> dict[str, str]:
    """Return the text of each file by name. `details` has one entry for each piece.

    Details come in chunks that the page parses, or loads, only when it shows one of their pieces.
    """
    chunks = [
        _json(details[start : start + PIECES_PER_CHUNK])
        for start in range(0, len(details), PIECES_PER_CHUNK)
    ]
    inline = sum(map(len, chunks)) <= MAX_INLINE_BYTES
    modules = _json({"imports": _modules()})
    template = Environment(autoescape=True, undefined=StrictUndefined, keep_trailing_newline=True)
    page = template.from_string(_asset("report.html")).render(
        name=summary["name"],
        summary=_json({**summary, "piecesPerChunk": PIECES_PER_CHUNK}),
        chunks=chunks if inline else [],
        style=_asset("report.css"),
        licences=_asset("vendor/LICENSES.txt"),
        modules=modules,
        start=_START,
        hashes=[_base64(hashlib.sha256(one.encode()).digest()) for one in (modules, _START)],
    )
    # Scripts, because a page that was opened from disk may not fetch other files.
    return {"report.html": page} | {
        f"report_files/{number}.js": f"document.currentScript.chunk = {chunk};\n"
        for number, chunk in enumerate([] if inline else chunks)
    }


def _modules() -> dict[str, str]:
    """Browsers load no module from disk, so an import map holds each one under its path."""
    names = sorted(path.relative_to(_ASSETS).as_posix() for path in _ASSETS.rglob("*.js"))
    return {
        name: "data:text/javascript;charset=utf-8;base64,"
        + _base64(f"{_asset(name)}//# sourceURL={name}\n".encode())
        for name in names
    }


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _json(value: Any) -> str:
    return htmlsafe_json_dumps(value, lambda one: to_json(one, inf_nan_mode="null").decode())


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")
