"""Making a workspace."""

import shutil
from pathlib import Path

from suppmapp.errors import InputError
from suppmapp.pipeline.template import TEMPLATE
from suppmapp.pipeline.workspace.programs import dvc, git
from suppmapp.pipeline.workspace.upgrade import complete_ignore_files

_COPIES = "Snakefile", "config.yaml", "dvc.yaml", "profiles"


def init_workspace(folder: Path) -> None:
    """Set up the workflow, git and DVC in a folder. Files that are already there are kept."""
    if folder.exists() and not folder.is_dir():
        raise InputError("is a file, not a folder", folder)
    if taken := [name for name in _COPIES if (folder / name).exists()]:
        raise InputError(f"already has {', '.join(taken)}; nothing was changed", folder)
    (folder / "data").mkdir(parents=True, exist_ok=True)
    (folder / "data" / ".gitkeep").touch()
    git("init", folder=folder)
    if not (folder / ".dvc").exists():
        dvc("init", "--quiet", folder=folder)
    for setting in ("core.analytics", "core.check_update"):
        dvc("config", setting, "false", folder=folder)
    for name in _COPIES:
        copy = shutil.copytree if (TEMPLATE / name).is_dir() else shutil.copyfile
        copy(TEMPLATE / name, folder / name)
    complete_ignore_files(folder)
