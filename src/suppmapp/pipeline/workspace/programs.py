"""Running git and DVC."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from suppmapp.errors import SuppmappError


def git(*arguments: str, folder: Path = Path(), check: bool = True, fed: str | None = None) -> str:
    """Return what git prints."""
    command = ["git", "--literal-pathspecs", *arguments]
    return _run(f"git {arguments[0]}", command, check, cwd=folder, capture_output=True, input=fed)


def dvc(*arguments: str, folder: Path = Path(), capture: bool = False) -> str:
    command = [sys.executable, "-m", "dvc", *arguments]
    return _run(f"dvc {arguments[0]}", command, True, cwd=folder, capture_output=capture)


def _run(name: str, command: list[str], check: bool, **options: Any) -> str:
    # DVC's stage must find the snakemake of this environment, activated or not.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    environment = os.environ | {"PATH": path, "DVC_NO_ANALYTICS": "1"}
    try:
        done = subprocess.run(command, env=environment, errors="surrogateescape", **options)
    except FileNotFoundError:
        raise SuppmappError(f"{command[0]} is not installed") from None
    if check and done.returncode:
        raise SuppmappError(f"`{name}` failed. {done.stderr or 'See above.'}".strip())
    return (done.stdout or "").strip()
