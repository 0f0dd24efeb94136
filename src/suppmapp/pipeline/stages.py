"""Every stage and every version method. A new one is a function and a line here."""

from dataclasses import dataclass

from suppmapp.pipeline.task import Stage


def _by_name(*stages: Stage) -> dict[str, Stage]:
    return {stage.name: stage for stage in stages}


_STEPS = "pipeline.steps"

PIECE_STAGES = _by_name(
    Stage("chroma", "reading.read:read", result="piece:Piece"),
    Stage(
        "sdm",
        "repeats.sdm:self_dissimilarity",
        ("chroma.chroma",),
        swept=True,
        takes=("shingle", "threshold"),
        result="repeats.sdm:Sdm",
    ),
    Stage(
        "hierarchies",
        "repeats.hierarchy:hierarchy_from_sdm",
        ("sdm",),
        swept=True,
        result="repeats.hierarchy:Hierarchy",
    ),
    Stage(
        "snl",
        "representations.diagrams:snl_diagram",
        ("hierarchies",),
        options="snl",
        swept=True,
        result="representations.diagrams:SnlDiagram",
        extras=("points",),
    ),
    Stage("mapp", f"{_STEPS}.mapp:stored_mapp", ("snl",), options="mapp", swept=True),
    Stage(
        "novelty",
        f"{_STEPS}.novelty:novelty",
        ("snl", "chroma"),
        options="novelty",
        swept=True,
        takes=("shingle",),
        result="boundaries.novelty:Novelty",
    ),
    Stage("fingerprints", "representations.fingerprint:fingerprint", ("chroma.chroma",)),
    Stage("harmony", "representations.harmony:harmony", ("chroma.chroma",)),
    Stage("profiles", "representations.profile:structure_profile", ("chroma.chroma",)),
    Stage("form", f"{_STEPS}.form:form_of", ("chroma",), result="boundaries.form.find:Form"),
    Stage(
        "signatures",
        f"{_STEPS}.signature:signature_of",
        ("chroma",),
        options="signature",
        result="representations.signature:Signature",
    ),
    Stage("sections", "reading.truth:read_segments", ("chroma",), result="piece:Sections"),
    Stage(
        "pictures",
        f"{_STEPS}.pictures:pictures",
        ("chroma", "sdm", "hierarchies", "snl", "mapp", "form=", "sections="),
        options="mapp",
        swept=True,
        takes=("shingle",),
    ),
)

INDEX = Stage("index", f"{_STEPS}.index:index", compressed=False)
ALIGNMENT = Stage("alignment", f"{_STEPS}.alignment:rank_shortlists")
PASSAGES = Stage("passages", f"{_STEPS}.alignment:find_passages")


@dataclass(frozen=True)
class Comparison:
    """How pieces are ranked: the per-piece stage to compare, and the step that does it.

    An `indexed` one reads its vectors from the collection's index.
    """

    source: str
    function: str
    options: str = ""
    indexed: bool = False

    @property
    def stage(self) -> Stage:
        return Stage("distances", f"{_STEPS}.{self.function}", options=self.options)


COMPARISONS = {
    "mapp": Comparison("mapp", "compare_mapps:frobenius"),
    "se": Comparison("hierarchies", "compare_diagrams:se", "diagram_distance"),
    "snl": Comparison("snl", "compare_diagrams:snl", "diagram_distance"),
    "hierarchy": Comparison("hierarchies", "compare_hierarchies:whole"),
    "subhierarchy": Comparison("hierarchies", "compare_hierarchies:parts"),
    "signature": Comparison("signatures", "compare_signatures:both"),
    "structure": Comparison("fingerprints", "compare_fingerprints:structure", indexed=True),
    # The rest serve other methods: the shortlist of `alignment`, and the poster's network.
    "harmony": Comparison("harmony", "compare_harmony:harmony", indexed=True),
    "spv": Comparison("signatures", "compare_signatures:spv"),
    "cpv": Comparison("signatures", "compare_signatures:cpv"),
}
METHODS = (*(name for name in COMPARISONS if name not in ("harmony", "spv", "cpv")), "alignment")

_GENRE_FILES = "confusion.csv", "predictions.csv", "clusters.csv", "means.npz"
TABLES = _by_name(
    Stage("neighbours", f"{_STEPS}.version_tables:neighbours", files=("neighbours.csv",)),
    Stage("matches", f"{_STEPS}.version_tables:matches", files=("matches.csv",)),
    Stage("covers", f"{_STEPS}.version_tables:covers", files=("covers.csv",)),
    Stage("versions", f"{_STEPS}.works:versions", files=("versions.csv", "passages.csv")),
    Stage("network", f"{_STEPS}.network:network", files=("network.csv", "network.graphml")),
    Stage(
        "boundaries",
        f"{_STEPS}.boundary_tables:boundaries",
        files=("boundaries.csv", "novel.csv", "form.csv", "lab/*"),
    ),
    Stage(
        "boundary_scores",
        f"{_STEPS}.boundary_scores:boundary_scores",
        files=("boundary_scores.csv",),
    ),
    Stage(
        "genre",
        f"{_STEPS}.genre:genre",
        files=("genre.csv", *(f"genre_{name}" for name in _GENRE_FILES)),
        optional=True,
    ),
    Stage("inventory", f"{_STEPS}.inventory:inventory", files=("inventory.csv",)),
    Stage(
        "report",
        f"{_STEPS}.report:report",
        files=("report.html", "report_files/*"),
        assets=("report/assets/*",),
    ),
)

METRICS = Stage("metrics", f"{_STEPS}.metrics:metrics", files=("metrics.json", "scores.csv"))
PAPER_TABLE = Stage("table1", f"{_STEPS}.paper_table:table1", files=("table1.csv",))
PAPER_FIGURE = Stage(
    "figure4",
    f"{_STEPS}.paper_figure:figure4",
    files=tuple(f"figure4.{kind}" for kind in ("svg", "pdf", "png")),
)
PAPER_GENRE = Stage("paper_genre", f"{_STEPS}.paper_genre:paper_genre", files=("genre.csv",))
