"""The public repositories that the weights are fitted on, and collections made from them."""

import csv
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import symusic

REPOSITORIES = {
    "billboard": (
        "boomerr1/The-McGill-Billboard-Project",
        "2234489f96e3cc69d4c000572011c7a717ed1ac5",
    ),
    "pop909": (
        "Dsqvival/hierarchical-structure-analysis",
        "3a8d0d096e8dd2f62e38e48500bf0b230eeca585",
    ),
    "beatles-chords": ("urinieto/msaf-data", "7d2b353f21e04ced65a9d9834e0358d242d3c5fe"),
    "editions": (
        "pl-wnifc/humdrum-chopin-first-editions",
        "95dfb105c1669c72d10b04088566154f12d3dc1c",
    ),
    "analyses": ("MarkGotham/Taking-Form", "6130a56d180aae36a7903e423078e287cfa92b55"),
    "beethoven": ("craigsapp/beethoven-piano-sonatas", "2d6627b8a2b085145b2be48e640fbb993771542b"),
}
TICKS = 480  # to a beat, which lasts half a second


class Source:
    """A repository at its pinned commit. It is cloned into `clones` unless it is there."""

    def __init__(self, name: str, clones: Path) -> None:
        repository, self.commit = REPOSITORIES[name]
        self.folder = clones / name
        if not self.folder.exists():
            address = f"https://github.com/{repository}"
            subprocess.run(["git", "clone", "--bare", address, self.folder], check=True)

    def _git(self, *words: str) -> bytes:
        return subprocess.check_output(["git", "-C", self.folder, *words])

    def read(self, path: str) -> bytes:
        return self._git("show", f"{self.commit}:{path}")

    def paths(self, pattern: str) -> list[str]:
        listed = self._git("ls-tree", "-rz", "--name-only", self.commit).decode().split("\0")
        return [path for path in listed if re.fullmatch(pattern, path)]


def collection(name: str, collections: Path, clones: Path) -> Path:
    """Return the folder of a collection, laying it out if it has no sheet yet."""
    folder = collections / name
    if not (folder / "pieces.csv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        lay_out = {"pop909": _pop909, "beatles-chords": _beatles, "editions": _editions}[name]
        rows = list(lay_out(Source(name, clones), folder))
        with (folder / "pieces.csv").open("w", newline="") as file:
            sheet = csv.DictWriter(file, list(rows[0]))
            sheet.writeheader()
            sheet.writerows(rows)
    return folder


def _pop909(source: Source, folder: Path) -> Iterator[dict[str, str]]:
    """Those of the first 300 songs whose labels span their music, within two bars, as MIDI."""
    for name in (f"{number:03}" for number in range(1, 301)):
        melody, chords, *labels = (
            source.read(f"POP909/{name}/{part}.txt").decode()
            for part in ("melody", "finalized_chord", "human_label1", "human_label2")
        )
        sung = [
            ([int(pitch)], int(length) / 4) for pitch, length in re.findall(r"(\d+) (\d+)", melody)
        ]
        played = [
            ([48 + pitch for pitch in json.loads(classes)], int(length))
            for classes, length in re.findall(r"(\[.*\]).* (\d+)\s*$", chords, re.MULTILINE)
        ]
        phrases = [re.findall(r"([A-Za-z])(\d+)", text) for text in labels]
        edges = [np.cumsum([0, *(2 * int(bars) for _, bars in one)]) for one in phrases]
        if abs(edges[0][-1] - sum(length for _, length in played) / 2) > 4:
            continue
        score = symusic.Score(TICKS)
        for events in (sung, played):
            track, time = symusic.Track(), 0
            for pitches, beats in events:
                ticks = int(TICKS * beats)
                track.notes.extend([symusic.Note(time, ticks, one, 80) for one in pitches if one])
                time += ticks
            score.tracks.append(track)
        score.dump_midi(folder / f"{name}.mid")
        for suffix, times, units in zip((".lab", ".second.lab"), edges, phrases, strict=True):
            lines = (f"{times[i]}\t{times[i + 1]}\t{unit[0]}\n" for i, unit in enumerate(units))
            (folder / f"{name}{suffix}").write_text("".join(lines))
        yield {"id": name, "file": f"{name}.mid", "segments": f"{name}.lab"}


def _beatles(source: Source, folder: Path) -> Iterator[dict[str, str]]:
    kinds = {"file": "chord", "beats": "beat", "segments": "segment_open"}
    for path in source.paths(r"Isophonics/references/.*\.jams"):
        jams = json.loads(source.read(path))
        found = {one["namespace"]: one["data"] for one in reversed(jams["annotations"])}
        if jams["file_metadata"]["artist"] != "The Beatles" or not all(
            map(found.get, kinds.values())
        ):
            continue
        name = re.sub(r"[^\w.-]+", "_", Path(path).stem.removeprefix("Isophonics_"))
        row = {"id": name}
        for column, kind in kinds.items():
            lines = []
            for one in found[kind]:
                times = [one["time"], one["time"] + one["duration"]][: 1 if kind == "beat" else 2]
                lines.append("\t".join([*(f"{time:.3f}" for time in times), f"{one['value']}\n"]))
            row[column] = f"{name}.{kind}.{'txt' if kind == 'beat' else 'lab'}"
            (folder / row[column]).write_text("".join(lines))
        yield row


def _editions(source: Source, folder: Path) -> Iterator[dict[str, str]]:
    """Two editions of each work that has so many. A name is the opus, an edition and a number."""
    works = defaultdict(list)
    for path in source.paths(r"kern/\d+-.*\.krn"):
        opus, *_, last = Path(path).stem.split("-")
        works[f"{opus}-{last * last.isdecimal()}"].append(path)
    for work, paths in works.items():
        for path in paths[:2] if len(paths) > 1 else ():
            (folder / Path(path).name).write_bytes(source.read(path))
            yield {"file": Path(path).name, "work": work}
