"""Links whose targets are gone, and names that cannot be stored. Standard library only."""

import os
import re
from pathlib import Path

from suppmapp.errors import InputError

# How Python spells the bytes of a file name that are not UTF-8.
_FOREIGN_BYTE = re.compile(r"[\udc80-\udcff]")


def refuse_dangling(path: Path) -> None:
    """Raise if this path is, or lies behind, a link to something that is not there."""
    for link in (path, *path.parents):
        if link.is_symlink() and not os.path.exists(link):  # noqa: PTH110 (False for a loop too)
            cause = f"is a link to {link.readlink()}, which is not there; is a disk unplugged?"
            raise InputError(f"{cause} Bring it back, or remove the link", link)


def refuse_foreign_name(name: str, path: Path) -> None:
    """Raise if this part of a path is not UTF-8, as names from old systems and zip files may be."""
    if _FOREIGN_BYTE.search(name):
        raise InputError("this name is not UTF-8 (it may be Latin-1); rename it", path)
