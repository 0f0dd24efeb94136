"""One run of Snakemake: what the rules in `workflow/` call.

Snakemake's own triggers go by file times and by `.snakemake/`, and DVC keeps neither. So results
are compared by key here, and Snakemake is asked only for the markers of jobs that have work.
"""

import atexit
import os
import pickle
import shutil
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from suppmapp.errors import InputError, SuppmappError
from suppmapp.pipeline.engine.failures import (
    any_failures,
    failure_of,
    forget_failure,
    forget_fatal_failures,
)
from suppmapp.pipeline.engine.files import remove, write_atomically
from suppmapp.pipeline.engine.ledger import Ledger
from suppmapp.pipeline.engine.pool import Workers
from suppmapp.pipeline.engine.schedule import Job, Planner
from suppmapp.pipeline.engine.task import JOBS, SCRATCH, Task, detached, with_inputs
from suppmapp.pipeline.graph import Graph
from suppmapp.pipeline.outcome import Outcome, planning
from suppmapp.pipeline.snakemake import Host, logger
from suppmapp.pipeline.stages import Stage, claimed, paper_collections
from suppmapp.pipeline.workspace.clean import out_of_date
from suppmapp.pipeline.workspace.collections import DATA, Producers
from suppmapp.pipeline.workspace.config import CONFIG_FILE, Config, read_config_file
from suppmapp.pipeline.workspace.opening import lock
from suppmapp.pipeline.workspace.upgrade import upgrade
from suppmapp.report import summary

# In seconds. With little work, waiting for a busy worker is quicker than starting another.
_PATIENCE = 1.5


def marker(kind: str, job: str = "{job}") -> str:
    """The file that says that a job has finished."""
    return f"{JOBS}/{job}.{kind}"


class Plan:
    """On a cluster node it only carries out the job that it was sent."""

    def __init__(self, workflow: Any, checkpoints: Any) -> None:
        self._name, self._checkpoints = os.urandom(4).hex(), checkpoints
        self._host = Host(workflow, lambda: self.outcome.has_last_word)
        self.outcome = Outcome(self._host)
        self._workers = Workers()
        atexit.register(self._workers.close)
        with planning():
            self._file_values = read_config_file()
            self._config = Config(self._file_values, self._host.overrides)
        self.values = self._config.values
        self.stages: dict[str, Stage] = {}
        self._outputs: dict[str, tuple[str, ...]] = {}
        self._awaited: dict[str, list[str]] = {}
        self._wanted: dict[str, Task] = {}
        self._unwanted: list[str] = []

    # Declaring

    def writes(self, *paths: str) -> str:
        """A stage's output. Snakemake gets a marker that stands for a job's share of the files."""
        self._outputs[output := marker(str(len(self._outputs)))] = paths
        return output

    def adopt(self) -> str:
        """Take in the stages, and return the pattern of their paths."""
        self.stages = self._host.adopt(self._outputs, self._after)
        self._kinds = dict(zip(self.stages, map(str, range(len(self.stages))), strict=True))
        return claimed(self.stages.values())

    def close(self) -> None:
        self._host.close_workflow()

    # Inputs of rules

    def everything(self, _wildcards: Any) -> list[str]:
        with planning():
            self._wanted = self._graph.everything(with_paper=not self._host.overrides)
            self.outcome.summary = lambda: summary.of_collections(self._graph.names, self._wanted)
            stale = self._request(self._wanted.values())
            self._unwanted = unwanted = self._out_of_date()
            if unwanted and not self._host.only_draws:
                logger.info(f"Files to remove: {len(unwanted)}; `suppmapp status` lists them.")
            return self._finishing(stale or unwanted)

    def paper(self, _wildcards: Any) -> list[str]:
        with planning():
            names = paper_collections(self.stages.values())
            if not all((DATA / name / "pieces.csv").exists() for name in names):
                self._ledger.save()  # this takes the lock, before anything is fetched
                self._checkpoints.fetch.get(job=self._name)
            self.outcome.summary = summary.of_paper
            return self._finishing(self._request(self._graph.paper().values()))

    def result(self, wildcards: Any) -> list[str]:
        path = f"results/{wildcards.path}"
        with planning():
            if not (task := self._graph.task_for(path)):
                cause = "is not a result of the pieces in data/; see docs/outputs.md"
                raise InputError(cause, path)
            task.tolerant = False  # asked for by name, it must be there
            tasks = with_inputs([task]).values() if any(self._forced) else [task]
            self._request(tasks)
            jobs = {job.name: job.rule for job in map(self._planner.job_of, tasks) if job}
            self._host.set_stale(path, bool(jobs))
            return self._markers(jobs)

    def produced(self, wildcards: Any) -> list[str]:
        return [*self._awaited.values()][int(wildcards.job.partition("-")[2])]

    def last_jobs(self, _wildcards: Any) -> list[str]:
        return self._markers({job.name: job.rule for job in self._planner.last_jobs()})

    def _after(self, wildcards: Any) -> list[str]:
        return self._markers(self._job(wildcards.job).after)

    # Actions of rules

    def run(self, output: Any, log: Any) -> None:
        job = self._job(Path(output[0]).stem)
        try:
            advance = self.outcome.advancing(job)
            self._workers.run(marker("job", job.name), output[0], log[0], advance)
        except SuppmappError as error:
            self.outcome.fail(str(error))

    def fetch(self) -> None:
        from suppmapp.paper.downloads import fetch  # pooch is slow to import

        for position, name in enumerate(paper_collections(self.stages.values())):
            try:
                fetch(name, self._config.run.mirrors.get(name))
            except SuppmappError as error:
                if not position:
                    self.outcome.fail(str(error))
                self.outcome.notes.append(f"The genre report is left out. {error}")
        self.__dict__.pop("_graph", None)

    def check(self, wildcards: Any) -> None:
        """Stop if a result that was asked for by name could not be made."""
        task = self._graph.task_for(path := f"results/{wildcards.path}")
        assert task
        self.outcome.review(with_inputs([task]).values() if failure_of(task) else [])
        if failure_of(task) or not os.path.exists(path):
            self.outcome.fail(f"{path}: was not made")

    def finish(self) -> None:
        """Stop on any failure, or else remove what is out of date."""
        tasks = [*self._planner.planned(), *self._planner.skipped] if any_failures() else []
        self.outcome.review(tasks)
        unwanted = self._out_of_date() if self._unwanted else []  # some may have been edited since
        for task in tasks:
            if failure_of(task) and self._ledger.stored_key(task.path):
                unwanted += self._ledger.written_with(task.path)  # from before it was refused
        for path in unwanted:
            remove(path)
            self._ledger.forget(path)
        self._ledger.save()
        self.outcome.is_complete = True

    def conclude(self) -> None:
        """`--until` and `--omit-from` leave out the rule that would have reported failures."""
        self.outcome.conclude(self._planner.planned() if "_planner" in self.__dict__ else [])

    # Planning

    @cached_property
    def _ledger(self) -> Ledger:
        if not self._host.is_real_run:
            return Ledger.saved()
        self._lock = lock()
        forget_fatal_failures()
        self.outcome.notes += upgrade()
        ledger = Ledger.saved()
        atexit.register(ledger.save)
        for path in Path(JOBS).glob("*"):
            path.unlink()
        return ledger

    @cached_property
    def _graph(self) -> Graph:
        self._user_outputs = self._host.outputs_of_users()
        fixed = [one.split("/") for one in self._user_outputs if "{" not in one]
        producers = Producers(
            [parts[1] for parts in fixed if parts[0] == DATA.name and len(parts) > 1],
            lambda folder: any(one.startswith(folder) for one in self._user_outputs),
            self._wait_for,
        )
        return Graph(self.stages, self._config, self._ledger, producers)

    def _wait_for(self, path: str) -> bool:
        """Snakemake asks again for the input that is being planned, once the checkpoint has run."""
        outputs = self._user_outputs
        files = [one for one in outputs if f"{one}/".startswith(f"{path}/") and "{" not in one]
        if not path.startswith(f"{DATA}/") and any(one.match(path) for one in outputs):
            files = [path]
        if files and self._host.is_main:
            self._awaited[path] = [*map(str, files)]
            self._checkpoints.produced.get(job=f"{self._name}-{[*self._awaited].index(path)}")
        return bool(files)

    @cached_property
    def _forced(self) -> tuple[bool, set[str], set[str]]:
        everything, rules, files = self._host.forced()
        return everything, rules, {one.path for one in map(self._graph.task_for, files) if one}

    @cached_property
    def _planner(self) -> Planner:
        everything, rules, paths = self._forced
        return Planner(
            self._ledger, lambda one: everything or one.recipe.rule in rules or one.path in paths
        )

    def _request(self, goals: Iterable[Task]) -> list[Task]:
        if (until := self._host.until()) and until <= self.stages.keys():
            goals = [task for task in goals if task.recipe.rule in until]
        is_first, stale = not self._planner.jobs, self._planner.stale(goals)
        per_job = self._config.run.pieces_per_job
        jobs = self._planner.schedule(
            stale, run=self._name, cores=self._host.cores, per_job=per_job
        )
        self._workers.patience = _PATIENCE if self._planner.is_small else 0
        if stale and self._host.is_real_run:
            if is_first:
                for folder in self.stages:
                    shutil.rmtree(f"{SCRATCH}/logs/{folder}", ignore_errors=True)
            for task in stale if any_failures() else ():
                forget_failure(task)
            copies = detached(task for job in jobs for task in job.tasks)
            for job in jobs:
                sent = replace(job, tasks=[*islice(copies, len(job.tasks))])
                write_atomically(marker("job", job.name), pickle.dumps(sent))
        if stale and not self._host.only_draws:
            self.outcome.expect(stale)
        return stale

    def _finishing(self, work: object) -> list[str]:
        if work or self._planner.jobs:
            return [marker("finish", self._name)]
        self.outcome.review(self._planner.skipped)
        if self._host.is_real_run:
            self.outcome.is_complete = True
            atexit.register(self.outcome.conclude, [])  # with nothing to do, no handler is called
        return [CONFIG_FILE]  # a rule with no input at all would count as work

    def _out_of_date(self) -> list[str]:
        graphs = [self._graph]
        if self._host.overrides:
            graphs.append(Graph(self.stages, Config(self._file_values), self._ledger))
        return out_of_date(self._wanted.keys() | self._planner.seen, graphs)

    def _markers(self, jobs: dict[str, str]) -> list[str]:
        return [marker(self._kinds[rule], name) for name, rule in jobs.items()]

    def _job(self, name: str) -> Job:
        if self._host.is_main:
            return self._planner.jobs[name]
        return pickle.loads(Path(marker("job", name)).read_bytes())
