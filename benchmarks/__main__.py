"""Run one benchmark, or list them. A benchmark is a module here with a `run()` function."""

import ast
import importlib
import json
from pathlib import Path

import click
from rich import print_json

from adsee_engine.errors import AdseeError


def summaries() -> dict[str, str]:
    """Each benchmark's first docstring line, read without importing its libraries."""
    found = {}
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        module = ast.parse(path.read_text(encoding="utf-8"))
        if any(isinstance(node, ast.FunctionDef) and node.name == "run" for node in module.body):
            found[path.stem.replace("_", "-")] = (ast.get_docstring(module) or "").split("\n")[0]
    return found


@click.command()
@click.argument("name", required=False, type=click.Choice(list(summaries())))
@click.option("--json", "as_json", is_flag=True, help="Print the results as one line of JSON.")
def main(name: str | None, as_json: bool) -> None:
    """Run the benchmark NAME, or list the benchmarks."""
    if name is None:
        for benchmark, summary in summaries().items():
            click.echo(f"{benchmark:<14}{summary}")
        return
    try:
        results = importlib.import_module(f"benchmarks.{name.replace('-', '_')}").run()
    except AdseeError as error:
        raise click.ClickException(str(error)) from error
    if as_json:
        click.echo(json.dumps(results))
    else:
        print_json(data=results)


if __name__ == "__main__":
    main()
