"""Worker processes that outlive their jobs, since importing libraries costs more than most jobs."""

import json
import os
import queue
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from suppmapp.errors import SuppmappError

# Snakemake counts each job as one core.
_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
}
# glibc otherwise returns each large array to the system, and pays for its pages again and again.
_KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}
_CAUSES = {-signal.SIGINT: "interrupted", -9: "killed, perhaps for lack of memory"}


class Workers:
    """At most as many workers as there are jobs at once. The one used last is used first.

    Attributes:
        patience: For how many seconds a job waits for a busy worker before it starts another.
    """

    def __init__(self) -> None:
        self._idle: queue.LifoQueue[subprocess.Popen[str]] = queue.LifoQueue()
        self._started = False
        self.patience = 0.0

    def run(self, job_file: str, marker: str, log: str, advance: Callable[[int], None]) -> None:
        """`advance` is told now and then how many more tasks are done."""
        worker = self._take()
        assert worker.stdin and worker.stdout
        with suppress(BrokenPipeError):
            print(json.dumps([job_file, marker, log]), file=worker.stdin, flush=True)
        for reply in map(json.loads, worker.stdout):
            if isinstance(reply, int):
                advance(reply)
                continue
            self._idle.put(worker)
            if reply:
                raise SuppmappError(reply)
            return
        cause = _CAUSES.get(status := worker.wait(), f"stopped with status {status}; see {log}")
        raise SuppmappError(f"a worker was {cause}")

    def _take(self) -> subprocess.Popen[str]:
        is_first, self._started = not self._started, True
        try:
            return self._idle.get(timeout=0 if is_first else self.patience)
        except queue.Empty:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=_KEEP_MEMORY | os.environ | _ONE_THREAD,
            )

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().communicate()
