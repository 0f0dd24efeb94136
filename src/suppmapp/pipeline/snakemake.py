"""All that this package knows of Snakemake's insides. pyproject.toml pins the version for it."""

import dataclasses
import logging
import marshal
import re
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import snakemake.api  # first, or Snakemake's modules import each other in a circle
import snakemake.workflow
from snakemake.exceptions import WorkflowError as WorkflowError
from snakemake.io import IOFile
from snakemake.logging import logger as logger
from snakemake.parser import parse
from snakemake.scheduling.job_scheduler import JobScheduler

from suppmapp.pipeline.engine.files import write_atomically
from suppmapp.pipeline.engine.task import digest, file_digest
from suppmapp.pipeline.stages import Stage

_RESERVED = {field.name for field in dataclasses.fields(Stage)[4:]}
# Lines about jobs, which mean nothing to users, and about what rule `result` does on purpose.
_NOISE = re.compile(
    r"Select jobs to|Execute \d+ jobs|Touching output file \.suppmapp|Updating checkpoint|Using sh"
    r"|Rules claiming more|Group jobs: inactive|Assuming unrestricted|Building DAG|Elapsed time"
    r"|DAG of jobs will"
    r"|Warning: the following .* rule result |.*\n*Rules with missing metadata: result\s*$",
)
_SAID_LATER = "RuleException", "Shutting down", "Exiting because", "WorkflowError:\nAt least one"
_UNSUPPORTED = {
    "summary": "`suppmapp status` lists what is stale, and why",
    "list_changes": "`suppmapp status` lists what is stale, and why",
    "list_untracked": "`suppmapp clean` lists the results that the config does not call for",
    "archive": "`suppmapp share` records them with their inputs",
    "delete_output": "`suppmapp clean --all` removes them",
}


class Host:
    """The Snakemake that is running the workflow."""

    def __init__(self, workflow: Any, hides_error: Callable[[], bool]) -> None:
        self._workflow, self._hides_error = workflow, hides_error
        self._ours: set[str] = set()
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":  # the log file keeps everything
                handler.addFilter(self._worth_showing)
        for name, advice in _UNSUPPORTED.items():
            setattr(workflow, name, _refusing(getattr(workflow, name), advice))
        JobScheduler._schedule_reevalutation = _wake_once
        snakemake.workflow.parse = _parse_once

    @property
    def overrides(self) -> dict[str, Any]:
        return dict(self._workflow.config_settings.overwrite_config or {})

    @property
    def is_main(self) -> bool:
        """If not, this is a job on a cluster node."""
        return self._workflow.is_main_process

    @property
    def only_draws(self) -> bool:
        """Whether the graph of jobs is wanted for itself, as by `--dag`."""
        return self._workflow._executor_plugin is None

    @property
    def is_real_run(self) -> bool:
        idle = self.only_draws or self._workflow.dryrun or self._workflow.touch
        return self.is_main and not idle

    @property
    def is_quiet(self) -> bool:
        quiet = self._workflow.output_settings.quiet or ()
        return any(one.name in ("ALL", "PROGRESS") for one in quiet)

    @property
    def cores(self) -> int:
        is_local = not self.only_draws and self._workflow.local_exec
        return (is_local and self._workflow.resource_settings.cores) or 1

    def forced(self) -> tuple[bool, set[str], set[str]]:
        """Whether everything is forced, and which rules and files are."""
        asked, files = self._workflow.dag_settings, set(map(str, self._workflow.dag.forcefiles))
        return asked.forceall or self.only_draws, set(asked.forcerun), files

    def until(self) -> set[str]:
        return self._workflow.dag.untilrules

    def set_stale(self, path: str, is_stale: bool) -> None:
        """Overrule Snakemake's own view of a file, which goes by times and recorded inputs."""
        if is_stale:
            self._workflow.dag.forcefiles.add(path)
        elif self.is_real_run or self._workflow.dryrun:
            self._workflow.persistence.cleanup_metadata(IOFile(path))

    def adopt(self, outputs: Mapping[str, tuple[str, ...]], after: Any) -> dict[str, Stage]:
        """Return the rules that have these markers as stages, and give them their real input."""
        stages = {}
        for rule in self._workflow.rules:
            if paths := outputs.get(str(rule.output[0]) if rule.output else ""):
                inputs, keywords = rule.ruleinfo.input, dict(rule.ruleinfo.params[1])
                own = {name: keywords.pop(name) for name in _RESERVED & keywords.keys()}
                if method := own.get("method"):
                    said = " ".join(rule.docstring.split())
                    own["method"] = dataclasses.replace(method, description=said, ranking=rule.name)
                given = dict(enumerate(inputs.paths)) | inputs.kwpaths
                stage = stages[rule.name] = Stage(rule.name, paths, given, keywords, **own)
                rule.set_input(after)
                rule._params = type(rule.params)()  # to record them, Snakemake would load pandas
                # Jobs that cannot be shared out start first. A shard then goes from stage to stage,
                # while its results are still in the worker's memory.
                rank = rule.priority if stage.has("piece") else 2 if stage.has("part") else 3
                rule.priority = rank * len(outputs) + len(stages)
                if stage.has("piece"):
                    rule.group = "shard"  # on a cluster, all stages of a shard are one submission
        return stages

    def close_workflow(self) -> None:
        """All rules that are defined from here on are the user's."""
        self._ours = {rule.name for rule in self._workflow.rules}
        snakemake.workflow.parse = parse

    def outputs_of_users(self) -> list[Any]:
        rules = (rule for rule in self._workflow.rules if rule.name not in self._ours)
        return [output for rule in rules for output in rule.output]

    def _worth_showing(self, record: logging.LogRecord) -> bool:
        event, text = str(getattr(record, "event", "")), str(record.msg)
        if event in ("progress", "resources_info") or (event == "run_info" and self.is_real_run):
            return False
        if event == "job_finished":
            return not any(f"(Rule: {name})" in text for name in (*self._ours, "all"))
        return not (_NOISE.match(text) or (text.startswith(_SAID_LATER) and self._hides_error()))


def _parse_once(file: Any, workflow: Any, linemap: dict[int, int], rulecount: int) -> Any:
    """Parsing and compiling our rules would be a tenth of a run with nothing to do."""
    path = file.get_path_or_uri(secret_free=True)
    about = f"{sys.version} {snakemake.__version__} {path} {file_digest(path)}"
    kept = f"{workflow.sourcecache.cache_path}/suppmapp/{digest(about)}"  # for all workspaces
    try:
        code, rules, lines = marshal.loads(Path(kept).read_bytes())
    except (OSError, EOFError, ValueError):
        source, rules = parse(file, workflow, lines := {})
        code = compile(source, path, "exec")
        with suppress(OSError):
            write_atomically(kept, marshal.dumps((code, rules, lines)))
    linemap |= lines
    workflow.globals["_compiled_rules"] = code
    return "exec(_compiled_rules)", rulecount + rules


def _wake_once(scheduler: Any, delay: float) -> None:
    """Snakemake's own starts a timer for each job, which renews itself until the run ends."""
    if earlier := getattr(scheduler, "_alarm", None):
        earlier.cancel()
    scheduler._alarm = threading.Timer(delay, scheduler._open_jobs.release)
    scheduler._alarm.daemon = True
    scheduler._alarm.start()


def _refusing(action: Callable[..., Any], advice: str) -> Callable[..., Any]:
    def refuse(*arguments: Any, **options: Any) -> Any:
        if options.get("only_temp"):
            return action(*arguments, **options)
        sys.exit(f"Error: Snakemake does not see the files of this workflow one by one. {advice}.")

    return refuse


def parse_stages(snakefile: str) -> dict[str, Stage]:
    with snakemake.api.SnakemakeApi() as api:
        resources = snakemake.api.ResourceSettings()
        workflow = api.workflow(resources, snakefile=Path(snakefile))._workflow
        return workflow.globals["plan"].stages
