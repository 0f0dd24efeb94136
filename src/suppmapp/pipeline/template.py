"""Where the workflow and the files of a new workspace are: in the wheel, or else the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
TEMPLATE = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parents[1]
WORKFLOW = str(TEMPLATE / "workflow" / "Snakefile")
