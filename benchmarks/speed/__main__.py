"""Usage: python -m benchmarks.speed COLLECTIONS_DIR [PART ...]. Prints Markdown tables."""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

PARTS = "paper", "figure", "limits", "readers", "stages", "commands", "archive", "peers"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", type=Path)
    parser.add_argument("parts", nargs="*", metavar="part", help=f"any of {PARTS}; default all")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            import_module(f"benchmarks.speed.{part}").run(
                arguments.collections.resolve(), Path(scratch)
            )


main()
