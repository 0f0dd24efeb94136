"""Measuring commands and functions."""

import os
import shutil
import subprocess
import sys
import sysconfig
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from tabulate import tabulate
from threadpoolctl import threadpool_limits

from suppmapp.pipeline.template import TEMPLATE

CORPUS = Path(find_spec("music21").origin).parent / "corpus"  # type: ignore[union-attr, arg-type]

# A child inherits its parent's peak memory, so a small process starts the command and reports.
_LAUNCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
run = subprocess.Popen(sys.argv[1:], stdout=sys.stderr)
_, status, used = os.wait4(run.pid, 0)
print(used.ru_utime + used.ru_stime, time.perf_counter() - began, used.ru_maxrss / 1024)
sys.exit(bool(status))
"""


class Cost(NamedTuple):
    """CPU seconds of all processes, seconds on the clock, and MB of the largest process."""

    cpu: float
    wall: float
    megabytes: float


def command(folder: Path, *words: object, refusal: str = "") -> Cost:
    """It must succeed or, given a `refusal`, fail with these words."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, *map(str, words)],
        cwd=folder,
        env=os.environ | {"PATH": path, "PYTHONDONTWRITEBYTECODE": ""},
        capture_output=True,
        text=True,
    )
    if refusal not in done.stderr if refusal else done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def median(measure: Callable[[], Cost]) -> Cost:
    return sorted(measure() for _ in range(3))[1]


def empty_snakefile(scratch: Path) -> Cost:
    """The yardstick for runs: what Snakemake takes to start and stop."""
    (scratch / "Snakefile").write_text("rule all:\n    input: 'Snakefile'\n")
    return median(partial(command, scratch, "snakemake", "--cores", "all"))


def warm_up(collections: Path, scratch: Path, *config: str) -> None:
    """Run the default target on two scores, so that no measurement includes compiling."""
    folder = workspace(scratch / "warm-up")
    (folder / "data/two").mkdir()
    for path in sorted(collections.glob("mazurkas/*.krn"))[:2]:
        shutil.copy(path, folder / "data/two")
    command(folder, "snakemake", *(("--config", *config) if config else ()))


def cpu_seconds(function: Callable[[], Any]) -> float:
    """The mean over at least a fifth of a second, on one thread, after a call to warm up."""
    with threadpool_limits(1):
        function()
        calls, began = 0, time.process_time()
        while (spent := time.process_time() - began) < 0.2:
            function()
            calls += 1
    return spent / calls


def peak_megabytes(function: Callable[[], Any]) -> float:
    """The most that a call allocates through Python, NumPy and Numba."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def workspace(folder: Path) -> Path:
    shutil.copytree(TEMPLATE / "profiles", folder / "profiles")
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(TEMPLATE / name, folder)
    (folder / "data").mkdir()
    return folder


def peer_python(name: str, *requirements: str) -> Path:
    """The interpreter of an environment of its own for a peer, made on first use."""
    python = Path(".venv", "peers", name, "bin", "python").absolute()
    uv = [sys.executable, "-m", "uv", "--quiet"]
    if not python.exists():
        subprocess.run([*uv, "venv", "--python", sys.executable, python.parents[1]], check=True)
    install = "pip", "install", "--compile-bytecode", "--python", python, *requirements
    subprocess.run([*uv, *install], check=True)
    return python


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    cells = [[_short(cell) for cell in row] for row in rows]
    print(f"\n## {title}\n\n{tabulate(cells, header, 'github', disable_numparse=True)}", flush=True)


def _short(cell: Any) -> Any:
    if not isinstance(cell, float):
        return cell
    return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"
