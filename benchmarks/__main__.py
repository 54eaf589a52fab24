"""Run one benchmark, or list them. A benchmark is a module here with a `run()` function."""

import argparse
import ast
import importlib
import json
from pathlib import Path

from adsee_engine.errors import AdseeError


def summaries() -> dict[str, str]:
    """Each benchmark's first docstring line, read without importing its libraries."""
    found = {}
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        module = ast.parse(path.read_text(encoding="utf-8"))
        if any(isinstance(node, ast.FunctionDef) and node.name == "run" for node in module.body):
            found[path.stem.replace("_", "-")] = (ast.get_docstring(module) or "").split("\n")[0]
    return found


def main() -> None:
    """The standard library alone serves here, so that `gpu` runs on a bare machine."""
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("name", nargs="?", choices=list(summaries()))
    parser.add_argument("--json", action="store_true", help="print the results as one line")
    asked = parser.parse_args()
    if asked.name is None:
        for benchmark, summary in summaries().items():
            print(f"{benchmark:<14}{summary}")
        return
    try:
        results = importlib.import_module(f"benchmarks.{asked.name.replace('-', '_')}").run()
    except AdseeError as error:
        raise SystemExit(f"Error: {error}") from error
    print(json.dumps(results, indent=None if asked.json else 2))


if __name__ == "__main__":
    main()
