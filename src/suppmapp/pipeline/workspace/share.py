"""Recording and pushing in one step. `dvc push` alone silently leaves new results behind."""

import json
from pathlib import Path

from suppmapp.errors import SuppmappError
from suppmapp.pipeline.workspace.config import read_config_file
from suppmapp.pipeline.workspace.programs import dvc, git
from suppmapp.pipeline.workspace.record import left_out
from suppmapp.pipeline.workspace.upgrade import upgrade

_OWN_FILES = (
    *("Snakefile", "config.yaml", "dvc.yaml", "dvc.lock", ".dvc/config", ".dvc/.gitignore"),
    *("profiles/*/config.yaml", "methods/**/*.py", "data/.gitkeep"),
)


def share(message: str, *, push: bool = True) -> list[str]:
    """Update the results, commit them with their inputs, and push. Return what to tell the user."""
    read_config_file()
    if push and not dvc("remote", "list", capture=True):
        raise SuppmappError(
            "there is nowhere to push. Run `dvc remote add -d storage FOLDER_OR_URL`, "
            "or pass --no-push to record only"
        )
    upgrade(even_if_detached=True)
    dvc("repro")  # its stage runs the workflow, and then `suppmapp record`
    own = (path for pattern in _OWN_FILES for path in Path().glob(pattern))
    git("add", "--force", "--", *(str(path) for path in own if not path.parent.is_symlink()))
    git("add", "--update")
    said = left_out(git("ls-files", "-z", "--others", "--exclude-standard").split("\0"))
    if changed := git("diff", "--cached", "--name-only", "-z").rstrip("\0").replace("\0", ", "):
        git("commit", "--message", message)
        said.insert(0, f"Committed to git: {changed}.")
    commit = git("rev-parse", "--short", "HEAD")
    if not push:
        return [*said, f"Recorded as {commit}."]
    dvc("push")
    if behind := json.loads(dvc("status", "--cloud", "--json", capture=True) or "{}"):
        raise SuppmappError(
            f"{len(behind)} files did not reach the remote; see `dvc status --cloud`"
        )
    if not (remotes := git("remote").split()):
        return [*said, f"Pushed the data and results of {commit}. Git has no remote to push to."]
    git("push", "--set-upstream", "origin" if "origin" in remotes else remotes[0], "HEAD")
    return [*said, f"Shared {commit}. Others get it with `git pull` and `dvc pull`."]
