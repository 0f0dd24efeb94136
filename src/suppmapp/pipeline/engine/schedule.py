"""From wanted results to jobs: only stale tasks, one job for each stage and shard."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from suppmapp.pipeline.engine.failures import failure_of
from suppmapp.pipeline.engine.files import read_header
from suppmapp.pipeline.engine.ledger import Ledger
from suppmapp.pipeline.engine.task import Source, Task

# Starting another worker costs about as much as this many tasks, or reading this many bytes.
_TASKS_PER_WORKER = 200
_BYTES_PER_WORKER = 500_000


@dataclass
class Job:
    """Tasks for one worker. `after` maps the jobs that must finish first to their rules."""

    name: str
    rule: str
    tasks: list[Task]
    after: dict[str, str]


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
        found, shared = list[Task](), set[int]()

        def visit(task: Task) -> None:
            self.seen.add(task.path)
            task.forced = self._forced(task)
            if not task.forced:
                if self._ledger.is_fresh(task):
                    return
                if task.tolerant and (failure := failure_of(task)) and failure.tolerated:
                    self.skipped.append(task)
                    return
            for upstream in task.upstream(shared):
                if upstream.path not in self.seen:
                    visit(upstream)
            found.append(task)

        for goal in goals:
            if goal.path not in self.seen:
                visit(goal)
        return found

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
            job = Job(f"{run}-{len(self.jobs)}", rule, members, {})
            self.jobs[job.name] = job
            self._job_of |= dict.fromkeys((task.path for task in members), job)
            jobs.append(job)
        waits: dict[int, dict[str, str]] = {}  # the same for all parts of a rule
        for job in jobs:
            if (inputs := id(job.tasks[0].inputs)) not in waits:
                earlier = (self.job_of(one) for task in job.tasks for one in task.upstream())
                waits[inputs] = {one.name: one.rule for one in earlier if one}
            job.after = waits[inputs]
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
