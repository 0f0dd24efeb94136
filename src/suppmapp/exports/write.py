"""Write a form in the format that a file's name asks for."""

from os import PathLike
from pathlib import Path

from suppmapp.boundaries.form.find import Form
from suppmapp.errors import InputError, require
from suppmapp.exports.annotations import jams_text, lab_text
from suppmapp.piece import Piece

HUMDRUM, MUSICXML = (".krn", ".kern", ".jazz"), (".musicxml", ".xml", ".mxl")


def write_form(
    path: str | PathLike[str],
    form: Form,
    piece: Piece,
    *,
    level: str = "coarse",
    score: str | PathLike[str] | None = None,
) -> None:
    """Write a `.jams` file, a `.lab` file of one `level`, or a marked copy of a `score`.

    Args:
        score: The Humdrum or MusicXML file from which the piece was read. `path` must be another
            file of the same format.
    """
    path, levels = Path(path), form.levels()
    suffix = path.suffix.lower()
    require(level in levels, f"level must be one of {', '.join(levels)}, not {level!r}")
    if score and path.exists() and path.samefile(score):
        raise InputError("is the piece's own file; choose another name", path)
    if suffix == ".jams":
        content = jams_text(form, piece, piece.title).encode()
    elif suffix == ".lab":
        content = lab_text(levels[level], piece).encode()
    elif family := next((one for one in (HUMDRUM, MUSICXML) if suffix in one), None):
        if not score or Path(score).suffix.lower() not in family:
            cause = (
                f"only a score in this format ({' '.join(family)}) can be marked; try .jams or .lab"
            )
            raise InputError(cause, path)
        from suppmapp.exports import scores

        if family is HUMDRUM:
            content = scores.marked_humdrum(Path(score), form, piece)
        else:
            content = scores.marked_musicxml(Path(score), form, piece, zipped=suffix == ".mxl")
    else:
        raise InputError("an export's name must end in .jams, .lab, or the score's suffix", path)
    path.write_bytes(content)
