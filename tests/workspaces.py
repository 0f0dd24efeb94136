"""Small workspaces in which tests run the real snakemake, dvc and git."""

import os
import random
import shutil
import subprocess
import sysconfig
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = os.environ | {
    "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
    "DVC_NO_ANALYTICS": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{role}_NAME": "test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.org" for role in ("AUTHOR", "COMMITTER")},
}


def score(seed, title="Study"):
    """A **kern piece in three seeded sections of eight bars, A B A, with repeats."""
    rng = random.Random(seed)
    notes = ["c", "c#", "d", "e-", "e", "f", "f#", "g", "a-", "a", "b-", "b"]

    def section():
        bars = [["4" + " 4".join(rng.sample(notes, 3)) for _ in range(4)] for _ in range(8)]
        return [line for bar in bars for line in (*bar, "=")]

    a, b = section(), section()
    head = [f"!!!OTL: {title}", "**kern", "*>[A,A,B,B,C]", "*>norep[A,B,C]", "*M4/4"]
    return "\n".join([*head, "*>A", *a, "*>B", *b, "*>C", *a, "*-", ""])


class Workspace:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.environment = ENVIRONMENT

    @classmethod
    def bare(cls, folder):
        """The workflow with no collection, git or DVC."""
        shutil.copytree(ROOT / "profiles", folder / "profiles")
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / name, folder)
        return cls(folder)

    def __truediv__(self, path):
        return self.folder / path

    def write(self, path, text):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_text(text, encoding="utf-8")

    def replace(self, path, old, new):
        text = (self / path).read_text()
        assert old in text
        self.write(path, text.replace(old, new))

    def configure(self, **changes):
        config = yaml.safe_load((self / "config.yaml").read_text())
        for key, value in changes.items():
            config[key] = config.get(key, {}) | value if isinstance(value, dict) else value
        self.write("config.yaml", yaml.safe_dump(config))

    def use_own_code(self):
        """Run this workspace with a copy of the package and its rules, and return that."""
        code = Workspace(self.folder.with_name("code"))
        for name in ("src", "workflow"):
            shutil.copytree(ROOT / name, code / name)
        self.environment = self.environment | {"PYTHONPATH": str(code / "src")}
        return code

    def add_studies(self):
        """Collection `studies`: works a and b with repeats played and skipped, and c alone."""
        for seed, name in enumerate("abc"):
            self.write(f"data/studies/{name}.krn", score(seed))
        rows = ["a1,a.krn,A,play", "a2,a.krn,A,skip", "b1,b.krn,B,play", "b2,b.krn,B,skip"]
        sheet = ["id,file,work,repeats", *rows, "c1,c.krn,C,play", ""]
        self.write("data/studies/pieces.csv", "\n".join(sheet))

    def run(self, *command, fails=False, **options):
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )
        assert bool(done.returncode) == fails, done.stdout[-2000:]
        assert "Traceback" not in done.stdout, done.stdout[-2000:]
        assert '  File "' not in done.stdout, done.stdout[-2000:]
        return done.stdout

    def snakemake(self, *arguments, **options):
        return self.run("snakemake", *arguments, **options)

    def contents(self, top="results"):
        return {
            path.relative_to(self / top).as_posix(): path.read_bytes()
            for path in (self / top).rglob("*")
            if path.is_file()
        }

    def stamps(self):
        """Results are replaced, never written in place, so a rewritten one has a new stamp."""
        return {
            name: ((status := (self / "results" / name).stat()).st_ino, status.st_mtime_ns)
            for name in self.contents()
        }

    def rewritten_by(self, *command):
        before = self.stamps()
        self.run(*command)
        return {name for name, stamp in self.stamps().items() if before.get(name) != stamp}

    def assert_as_from_scratch(self):
        scratch = Workspace(self.folder.with_name(f"{self.folder.name}-scratch"))
        scratch.environment = self.environment
        shutil.rmtree(scratch.folder, ignore_errors=True)
        state = shutil.ignore_patterns("results", ".snakemake", ".suppmapp", ".git", ".dvc")
        shutil.copytree(self.folder, scratch.folder, ignore=state)
        scratch.snakemake("--cores", "1")
        ours, theirs = self.contents(), scratch.contents()
        assert sorted(ours) == sorted(theirs)
        assert [name for name in ours if ours[name] != theirs[name]] == []
