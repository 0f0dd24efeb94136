"""Where Numba keeps compiled code."""

import atexit
import os
import sys
from pathlib import Path


def choose_cache() -> None:
    """Numba refuses to run if it can write neither beside the code nor in the user's cache."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    usual = [
        Path(__file__).with_name("__pycache__"),
        *([home / "numba"] if home.is_absolute() else []),
    ]
    if "NUMBA_CACHE_DIR" in os.environ or any(map(_can_write, usual)):
        return
    folder = Path(".suppmapp/numba").absolute()
    if not (Path("Snakefile").exists() and _can_write(folder)):
        import tempfile  # only here, since it is slow to import

        temporary = tempfile.TemporaryDirectory(prefix="suppmapp-")
        atexit.register(temporary.cleanup)
        folder = Path(temporary.name)
    os.environ["NUMBA_CACHE_DIR"] = str(folder)
    if numba := sys.modules.get("numba"):
        numba.core.config.reload_config()


def _can_write(folder: Path) -> bool:
    nearest = next(one for one in (folder, *folder.parents) if os.access(one, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK)
