"""The demo: scores from music21's installed corpus, each with its repeats played and skipped."""

from importlib.util import find_spec
from pathlib import Path

from suppmapp.reading.collection.entries import Entry

DEMO = "demo"

# Work: file in the corpus, and title.
_SCORES = {
    "bach-bwv277": ("bach/bwv277.krn", "Bach, Christ lag in Todesbanden"),
    "beethoven-op18-1-i": ("beethoven/opus18no1/movement1.krn", "Beethoven, Op. 18 No. 1, I"),
    "beethoven-op18-1-iii": ("beethoven/opus18no1/movement3.krn", "Beethoven, Op. 18 No. 1, III"),
    "chopin-op6-2": ("chopin/mazurka06-2.krn", "Chopin, Mazurka Op. 6 No. 2"),
    "haydn-op1-1-ii": ("haydn/opus1no1/movement2.mxl", "Haydn, Op. 1 No. 1, II"),
    "haydn-op1-1-v": ("haydn/opus1no1/movement5.mxl", "Haydn, Op. 1 No. 1, V"),
    "joplin-maple-leaf": ("joplin/maple_leaf_rag.mxl", "Joplin, Maple Leaf Rag"),
    "mozart-k80-iii": ("mozart/k80/movement3.mxl", "Mozart, K. 80, III"),
    "schumann-op1-1": ("schumann_clara/polonaise_op1n1.mxl", "C. Schumann, Polonaise Op. 1 No. 1"),
    "schumann-op1-3": ("schumann_clara/polonaise_op1n3.mxl", "C. Schumann, Polonaise Op. 1 No. 3"),
}


def demo_entries() -> list[Entry]:
    package = find_spec("music21")  # importing it would take a second
    assert package and package.origin
    corpus = Path(package.origin).parent / "corpus"
    return [
        Entry(f"{work}-{version}", corpus / file, work, repeats=repeats, title=f"{title} ({words})")
        for work, (file, title) in sorted(_SCORES.items())
        for version, repeats, words in (
            ("played", "play", "with repeats"),
            ("skipped", "skip", "without repeats"),
        )
    ]
