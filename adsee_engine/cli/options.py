"""The options that commands share. Each may stand before or after the subcommand's name."""

import functools
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from adsee_engine.cli.output import print_json
from adsee_engine.settings import CHOICES

Command = Callable[..., Any]
DEFAULT_WORKSPACE = "adsee-workspace"


def together(decorators: Iterable[Callable[[Command], Command]]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(list(decorators)):
            command = decorator(command)
        return command

    return decorate


def _inherit(context: click.Context, option: click.Parameter, value: Any) -> Any:
    """The value typed last wins, at whichever level it was typed."""
    key = f"adsee.{option.name}"
    if context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE:
        context.meta[key] = value
    return context.meta.get(key, value)


workspace_option = click.option(
    "--workspace",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_WORKSPACE,
    envvar="ADSEE_WORKSPACE",
    show_default=True,
    show_envvar=True,
    callback=_inherit,
    help="The folder that holds your ads, models and variants.",
)

editor_option = click.option(
    "--editor",
    type=click.Choice(CHOICES["editor"], case_sensitive=False),
    help="The generator is non-commercial. By default, the workspace's setting.",
)

dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Show what this would do, and store nothing."
)

json_option = click.option(
    "--json",
    "as_json",
    is_flag=True,
    expose_value=False,
    callback=_inherit,
    help="Print the results alone, as JSON.",
)


def answering(command: Command) -> Command:
    """Gives it --json, which prints what it returns in place of what it says.

    One that takes a `folder` gets --workspace too.
    """

    @functools.wraps(command)
    def answered(**given: Any) -> None:
        if (results := command(**given)) is not None:
            print_json(results)

    has_folder = "folder" in inspect.signature(command).parameters
    return together([*[workspace_option] * has_folder, json_option])(answered)
