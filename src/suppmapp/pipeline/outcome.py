"""What a run says: its progress, and then its problems or its summary, where users look."""

import gc
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn, TextIO

from suppmapp.errors import SuppmappError
from suppmapp.pipeline.engine.failures import failure_of
from suppmapp.pipeline.engine.schedule import Job, why_stale
from suppmapp.pipeline.engine.task import RESCUED, Task
from suppmapp.pipeline.snakemake import Host, WorkflowError, logger
from suppmapp.report.summary import counted

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def planning() -> Iterator[None]:
    """End on an error's message alone, where Snakemake would put a traceback around it."""
    gc.disable()  # a large graph has no garbage, and looking for some doubles the time
    try:
        yield
    except SuppmappError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}")
    finally:
        gc.freeze()
        gc.enable()


class Outcome:
    def __init__(self, host: Host) -> None:
        self.summary: Callable[[], list[str]] = list
        self.notes: list[str] = []
        self.is_complete = False
        self._host, self._problems = host, list[str]()
        self._expected, self._done = Counter[str](), Counter[str]()
        self._pieces: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._said_at, self._rescued = time.monotonic(), set(Path(RESCUED).rglob("*.*"))

    @property
    def has_last_word(self) -> bool:
        """A job on a cluster node has none, so there Snakemake reports its errors."""
        return self._host.is_main and bool(self._problems)

    def expect(self, stale: Iterable[Task]) -> None:
        """Count the work ahead. Only a dry run gives reasons, which cost a look into each file."""
        reasons: dict[str, Counter[str]] = defaultdict(Counter)
        explains = not self._host.is_real_run
        for task in stale:
            reasons[rule := task.recipe.rule][why_stale(task) if explains else ""] += 1
            self._expected[rule] += 1
            if task.item:
                self._pieces[rule].add((task.path.split("/", 2)[1], task.item))
        lines = [
            f"  {rule:<20}" + ", ".join(f"{count} {why}" for why, count in found.items())
            for rule, found in reasons.items()
        ]
        pieces = len(set().union(*self._pieces.values()))
        ahead = f"To make: {counted(self._expected.total(), 'result')}"
        ahead += f" for {counted(pieces, 'piece')}" if pieces else ""
        logger.info("\n".join([ahead, *lines]) if explains else ahead)

    def advancing(self, job: Job) -> Callable[[int], None]:
        def advance(tasks: int) -> None:
            self._done[job.rule] += tasks
            is_due = time.monotonic() - self._said_at > _SECONDS_BETWEEN_LINES
            if is_due and self._expected and not self._host.is_quiet:
                self._said_at = time.monotonic()
                share = self._done[job.rule] / self._expected[job.rule]
                pieces = len(self._pieces[job.rule])
                done = f"{int(share * pieces):,} of {pieces:,} pieces" if pieces else f"{share:.0%}"
                logger.info(f"  {job.rule}: {done}")

        return advance

    def review(self, tasks: Iterable[Task]) -> None:
        """Note what was left out, and stop the run if anything else failed."""
        if problems := self._sort_out(tasks):
            self.fail(*problems)

    def fail(self, *problems: str) -> NoReturn:
        self._problems += problems
        raise WorkflowError(problems[0])

    def conclude(self, tasks: Iterable[Task]) -> None:
        if not self.is_complete and (problems := self._sort_out(tasks)):
            self._problems += problems
            self.say_problems()
            sys.exit(1)
        lines = [*(self.summary() if self.is_complete else []), *dict.fromkeys(self.notes)]
        self._say([*lines, *self._rescues()], sys.stdout)
        self.summary, self.notes = list, []

    def say_problems(self) -> None:
        lines = [f"  {problem}" for problem in dict.fromkeys(self._problems)]
        heading = ["The run stopped. Finished work is kept; mend this and run again:"]
        self._say([*(heading if lines else []), *lines, *self._rescues()], sys.stderr)

    def _sort_out(self, tasks: Iterable[Task]) -> list[str]:
        """Return the fatal failures. A bug in a method is one line for all the pieces it hit."""
        items: dict[tuple[bool, str], set[str]] = defaultdict(set)
        for failure in filter(None, map(failure_of, tasks)):
            items[failure.tolerated, failure.message].add(failure.item)
        problems = []
        for (tolerated, message), hit in sorted(items.items()):
            if (first := min(hit)) and first not in message and "results/" not in message:
                message += f" ({first}{f' and {len(hit) - 1:,} more' if len(hit) > 1 else ''})"
            self.notes.append(f"Left out: {message}") if tolerated else problems.append(message)
        return problems

    def _rescues(self) -> list[str]:
        new = sorted(set(Path(RESCUED).rglob("*.*")) - self._rescued)
        self._rescued.update(new)
        return [f"A result had been changed by hand. It is kept as {one}" for one in new]

    def _say(self, lines: list[str], stream: TextIO) -> None:
        if lines:
            print("\n".join(["", *lines]), file=stream)
