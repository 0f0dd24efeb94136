"""Fetching the paper's two collections, at pinned commits and with their hashes checked."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import pooch

from suppmapp.errors import SuppmappError
from suppmapp.pipeline.engine.files import write_atomically
from suppmapp.pipeline.engine.task import SCRATCH

_GITHUB = "https://raw.githubusercontent.com"
_MAZURKAS_COMMIT = "fc3a8fb6cba7fdad2183fee67853789bbfadb3a0"
ADDRESSES = {
    "mazurkas": f"{_GITHUB}/craigsapp/chopin-mazurkas/{_MAZURKAS_COMMIT}/kern",
    "irb": f"{_GITHUB}/shanahdt/smt_jazz_2019/6775894f28c744a662fcd02dffec58a1c4ed8e99",
}
_REGISTRIES = Path(__file__).parent / "registries"


def fetch(name: str, mirror: str | None = None) -> None:
    """Complete `data/<name>/` with the files that it lacks and, last, with its sheet."""
    folder, address = Path("data", name), (mirror or ADDRESSES[name]).rstrip("/") + "/"
    if (folder / "pieces.csv").exists():
        return
    pooch.get_logger().setLevel("WARNING")
    source = pooch.create(Path(SCRATCH, "downloads", name).absolute(), address)
    source.load_registry(_REGISTRIES / f"{name}.txt")
    missing = [file for file in source.registry if not (folder / file).exists()]
    try:
        if not any(folder.glob("*.jazz")):
            # Nothing reaches data/ until everything has arrived.
            for downloaded in [Path(source.fetch(file)) for file in missing]:
                write_atomically(str(folder / downloaded.name), downloaded.read_bytes())
    except (OSError, ValueError) as error:
        cause = "a file's hash is wrong" if "hash" in str(error) else type(error).__name__
        what = missing[0] if len(missing) == 1 else f"the {len(missing)} .krn files"
        raise SuppmappError(
            f"Could not download {name} ({cause}). Put {what} from {address} in {folder}/ "
            "and run again."
        ) from None
    rows = _mazurka_rows(source.registry) if name == "mazurkas" else _lead_sheet_rows(folder)
    write_atomically(str(folder / "pieces.csv"), "".join(f"{row}\n" for row in rows).encode())


def _mazurka_rows(files: Iterable[str]) -> list[str]:
    return ["id,file,work,genre,repeats"] + [
        f"{Path(file).stem}-{version},{file},{Path(file).stem},mazurka,{repeats}"
        for file in sorted(files)
        for version, repeats in (("expanded", "play"), ("plain", "skip"))
    ]


def _lead_sheet_rows(folder: Path) -> list[str]:
    for path in folder.glob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            for member in map(Path, archive.namelist()):
                is_sheet = member.parent.name == member.parts[0] and member.suffix == ".jazz"
                if is_sheet and not (folder / member.name).exists():
                    write_atomically(str(folder / member.name), archive.read(member.as_posix()))
    sheets = sorted(folder.glob("[!.]*.jazz"))
    return ["id,file,genre", *(f'"{path.stem}","{path.name}",jazz' for path in sheets)]
