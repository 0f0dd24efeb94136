"""From wanted results to jobs: only stale tasks, one job for each stage and shard."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

from suppmapp.pipeline.engine.failures import failure_of
from suppmapp.pipeline.engine.files import read_header
from suppmapp.pipeline.engine.ledger import Entries, Ledger
from suppmapp.pipeline.engine.task import Many, Source, Task

# Starting another worker costs about as much as this many tasks, or reading this many bytes.
_TASKS_PER_WORKER = 200
_BYTES_PER_WORKER = 500_000


@dataclass
class Job:
    """Tasks for one worker.

    Attributes:
        after: The jobs that must finish first, with their rules.
        known: What the ledger knows of the files that it may replace.
    """

    name: str
    rule: str
    tasks: list[Task]
    after: dict[str, str] = field(default_factory=dict)
    known: Entries = field(default_factory=dict)


class Planner:
    """Plans each task once, however many targets need it."""

    def __init__(self, ledger: Ledger, forced: Callable[[Task], bool] = lambda _: False) -> None:
        self._ledger = ledger
        self._forced = forced
        self.seen: set[str] = set()
        self._job_of: dict[str, Job] = {}
        self.jobs: dict[str, Job] = {}
        self.skipped: list[Task] = []
        self.is_small = True  # too little work, so far, for a second worker

    def stale(self, goals: Iterable[Task]) -> list[Task]:
        """Return the tasks that must run for these goals and are not yet planned, inputs first."""
        found, opened = list[Task](), set[Many]()

        def visit(given: Iterable[Task | Many]) -> None:
            for one in given:
                if isinstance(one, Many):
                    visit(() if one in opened else one.upstream())
                    opened.add(one)
                elif one.path not in self.seen and self._must_run(one):
                    visit(one.upstream())
                    found.append(one)

        visit(goals)
        return found

    def _must_run(self, task: Task) -> bool:
        self.seen.add(task.path)
        task.forced = self._forced(task)
        if task.forced or self._ledger.is_fresh(task):
            return task.forced
        if task.tolerant and (failure := failure_of(task)) and failure.tolerated:
            self.skipped.append(task)
            return False
        return True

    def schedule(self, tasks: list[Task], *, run: str, cores: int, per_job: int) -> list[Job]:
        """Put stale tasks in jobs. An item stays in one shard, so shards wait for no other."""
        items = list(dict.fromkeys(task.item for task in tasks if task.item))
        size = sum(_size(given) for task in tasks if task.item for given in task.inputs.values())
        worth = math.ceil(len(tasks) / _TASKS_PER_WORKER + size / _BYTES_PER_WORKER)
        # Whole rounds of shards, so that no core is left alone with the last.
        rounds = math.ceil(len(items) / (per_job * cores))
        fewest = max(math.ceil(len(items) / per_job), 1)
        shards = max(min(worth, cores), fewest) if rounds <= 1 else rounds * cores
        self.is_small &= shards == 1
        shard_of = {item: index % shards for index, item in enumerate(items)}

        batches: dict[tuple[str, int | str], list[Task]] = defaultdict(list)
        for task in tasks:
            batch = shard_of[task.item] if task.item else task.path
            batches[task.recipe.rule, batch].append(task)
        jobs = []
        for (rule, _), members in batches.items():
            job = Job(f"{run}-{len(self.jobs)}", rule, members)
            self.jobs[job.name] = job
            self._job_of |= dict.fromkeys((task.path for task in members), job)
            jobs.append(job)

        @cache
        def making(one: Task | Many) -> dict[str, str]:
            found = map(self.job_of, filter(None, one.tasks) if isinstance(one, Many) else [one])
            return {job.name: job.rule for job in found if job}

        for job in jobs:
            for task in job.tasks:
                job.known |= self._ledger.about_files_of(task)
                for one in task.upstream():
                    job.after |= making(one)
        return jobs

    def job_of(self, task: Task) -> Job | None:
        return self._job_of.get(task.path)

    def last_jobs(self) -> list[Job]:
        """The jobs that no other waits for."""
        awaited = {name for job in self.jobs.values() for name in job.after}
        return [job for name, job in self.jobs.items() if name not in awaited]

    def planned(self) -> list[Task]:
        return [task for job in self.jobs.values() for task in job.tasks]


def why_stale(task: Task) -> str:
    """Say, for a stale task, what differs from the result on disk."""
    if not os.path.exists(task.path):
        return "missing"
    stored, wanted = read_header(task.path), task.recipe.provenance
    if not stored or stored["key"] == task.key:
        return "forced" if task.forced else "damaged"
    for part in ("parameters", "code", "versions"):
        if stored.get(part) != wanted[part]:
            return f"{part} changed"
    return "input changed"


def _size(given: object) -> int:
    return os.path.getsize(given.path) if isinstance(given, Source) and given.key else 0
