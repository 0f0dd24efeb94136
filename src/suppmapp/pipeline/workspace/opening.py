"""The workspace's graph and lock, for commands that run without Snakemake."""

import pickle
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from suppmapp.errors import SuppmappError
from suppmapp.pipeline.engine.files import write_atomically
from suppmapp.pipeline.engine.ledger import Ledger
from suppmapp.pipeline.engine.task import SCRATCH, digest, file_digest
from suppmapp.pipeline.graph import Graph
from suppmapp.pipeline.template import WORKFLOW
from suppmapp.pipeline.workspace.config import Config, read_config_file


def open_graph() -> Graph:
    config, cached = Config(read_config_file()), stages_cache()
    if not cached.exists():
        from suppmapp.pipeline.snakemake import parse_stages  # this takes a second

        stages = parse_stages(WORKFLOW)
        with suppress(OSError):  # a workspace may be queried by those who cannot write to it
            write_atomically(str(cached), pickle.dumps(stages))
        return Graph(stages, config, Ledger.saved())
    return Graph(pickle.loads(cached.read_bytes()), config, Ledger.saved())


def stages_cache() -> Path:
    """Where the parsed rules are kept, under a name that changes with what they are made from."""
    package = Path(__file__).parents[2]
    files = [*Path(WORKFLOW).parent.rglob("*.smk"), *package.glob("pipeline/*.py")]
    files.append(package / "reading/formats.py")
    return Path(SCRATCH, f"stages-{digest(' '.join(sorted(map(file_digest, map(str, files)))))}")


def lock() -> FileLock:
    """Claim the workspace. Unlike Snakemake's lock, this one dies with its process."""
    claimed = FileLock(f"{SCRATCH}/lock", thread_local=False)
    try:
        claimed.acquire(blocking=False)
    except Timeout:
        raise SuppmappError("another run is using this workspace; let it finish") from None
    return claimed
