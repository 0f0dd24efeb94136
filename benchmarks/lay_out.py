"""Make collections for `benchmarks.accuracy` out of public scores.

python -m benchmarks.lay_out hymns OUT       Bach's settings of one hymn, from music21's corpus
python -m benchmarks.lay_out fiddle OUT      tunes that Ryan and O'Neill print under one title
python -m benchmarks.lay_out composers OUT   a sheet for the folders OUT/COMPOSER/*.krn
"""

import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import pandas as pd

CORPUS = Path(str(files("music21") / "corpus"))
Rows = Iterator[dict[str, str]]


def hymns(folder: Path) -> Rows:
    """The settings differ in harmony, and some in metre or even in melody."""
    from music21.corpus.chorales import ChoraleListRKBWV

    listed = ChoraleListRKBWV().byBWV.items()
    titles = {CORPUS / f"bach/bwv{number}.mxl": row["title"] for number, row in listed}
    titles = {path: title for path, title in titles.items() if path.exists()}
    sizes = Counter(titles.values())
    for path, title in titles.items():
        if sizes[title] > 1:
            shutil.copy(path, folder)
            yield {"file": path.name, "work": title}


def fiddle(folder: Path) -> Rows:
    """Some tunes share no more than their title."""
    books: dict[str, dict[str, str]] = {"ryansMammoth": {}, "oneills1850": {}}
    for book, tunes in books.items():
        for path in sorted((CORPUS / book).glob("*.abc")):
            for tune in re.split(r"^(?=X:)", path.read_text("latin-1"), flags=re.MULTILINE)[1:]:
                if title := re.search(r"^T:(.*)", tune, re.MULTILINE):
                    tunes[re.sub(r"--.*|\bthe\b|[^a-z]", "", title[1].lower())] = tune
    for title in sorted(set.intersection(*map(set, books.values()))):
        for book, tunes in books.items():
            (folder / f"{title}-{book}.abc").write_text(tunes[title], "latin-1")
            yield {"file": f"{title}-{book}.abc", "work": title}


def composers(folder: Path) -> Rows:
    """A sonata's movements, an opus of mazurkas, and a prelude and its fugue are each one work."""
    for path in sorted(folder.glob("*/*.krn")):
        work, composer = re.sub(r"-\w*$|(?<=wtc\d)[pf]", "", path.stem), path.parent.name
        yield {"file": f"{composer}/{path.name}", "genre": composer, "work": f"{composer} {work}"}


if __name__ == "__main__":
    makers = {one.__name__: one for one in (hymns, fiddle, composers)}
    if len(sys.argv) != 3 or sys.argv[1] not in makers:
        sys.exit(__doc__)
    out = Path(sys.argv[2])
    out.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(makers[sys.argv[1]](out)).to_csv(out / "pieces.csv", index=False)
