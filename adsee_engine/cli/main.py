"""The `adsee` command. A subcommand is imported only when it is run, so each starts quickly."""

import io
import pkgutil
import sys
from typing import Any

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.errors import AdseeError

# name: (its "module:command" in this package, its line in `adsee --help`)
COMMANDS = {
    "demo": ("dashboard:demo", "Make a demo workspace, and open the dashboard on it."),
    "dashboard": ("dashboard:dashboard", "Start the dashboard and its worker."),
    "import": ("import_ads:import_ads", "Import ads from a table, a folder or a zip."),
    "performance": ("performance:performance", "Say what to scale, keep, refresh or pause."),
    "goal": ("performance:goal", "Show or choose the goal: CTR, CPA or ROAS."),
    "report": ("performance:report", "Write the weekly report as one file."),
    "train": ("train:train", "Learn what earns clicks, and report held-out quality."),
    "score": ("train:score", "Predict the CTR of creatives that have not run."),
    "search": ("search:search", "Find ads by what they show or say."),
    "tags": ("tags:tags", "List, add, teach and correct tags."),
    "brief": ("brief:brief", "Write a designer's brief: do more, do less, test next."),
    "headlines": ("headlines:headlines", "Rank headlines, and check their lengths."),
    "inspect": ("train:inspect", "Print a creative's multimedia features."),
    "clicks": ("clicks:clicks", "Predict clicks for a placement and audience, from a log."),
    "compare": ("compare:compare", "Compare base models and feature sets on your ads."),
    "enhance": ("enhance:enhance", "Propose up to three variants for each creative."),
    "edit": ("edit:edit", "Edit a picture by hand, with no workspace."),
    "resize": ("resize:resize", "Give a picture or stored ads another format."),
    "check": ("resize:check", "Say what would be hard to read in a feed."),
    "brand": ("brand:brand", "Show or change the brand's colours, and what must never change."),
    "strip": ("edit:strip", "Show a face from -5 to 5 along one direction."),
    "effects": ("enhance:effects", "Sum up what variants do, as predicted and as measured."),
    "lift": ("lift:lift", "Measure an A/B test's lift straight from its logs."),
    "experiment": ("experiment:experiment", "Plan, store and report on A/B tests."),
    "variant": ("review:variant", "Add your own picture or headline as a variant of an ad."),
    "review": ("review:review", "Approve or reject variants."),
    "export": ("export:export", "Write out the approved variants, each beside its control."),
    "settings": ("workspace:settings", "Choose the licence profile, the editor and the method."),
    "delete": ("upkeep:delete", "Delete ads, with their files and faces."),
    "doctor": ("upkeep:doctor", "Check the models, the device and the workspace."),
    "backup": ("upkeep:backup", "Write the whole workspace to one file."),
    "restore": ("upkeep:restore", "Make a workspace from a backup."),
    "jobs": ("workspace:jobs", "List, cancel, retry or run long work."),
    "sql": ("workspace:sql", "Run your own read-only query on the workspace."),
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return pkgutil.resolve_name(f"adsee_engine.cli.{COMMANDS[cmd_name][0]}")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AdseeError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="adsee")
@workspace_option
@json_option
def main(**_passed_on: object) -> None:
    """See which ads work, propose variants that should do better, and test them honestly."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a title's letters
        sys.stdout.reconfigure(errors="backslashreplace")
