"""The loop, on one workspace. Each method calls the workflow that its command calls."""

import getpass
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from adsee.findings import WorkspaceFindings
from adsee.frames import Source, as_paths, existing, frame_of, lift_frame, take_read_options
from adsee_engine.cli.output import progress
from adsee_engine.errors import InputError
from adsee_engine.experiments.planner import Needs, Wish
from adsee_engine.search.request import Request
from adsee_engine.settings import Settings
from adsee_engine.workflows import experiments, export, importing, review, settings, sql
from adsee_engine.workflows.experiment_results import experiment_results
from adsee_engine.workflows.export_files import ExportedFile
from adsee_engine.workflows.export_output import Output
from adsee_engine.workflows.planning import plan_test
from adsee_engine.workflows.train import train_here
from db.workspace import Workspace


class PythonWorkspace(WorkspaceFindings):
    """The workspace in `folder`, which is made if need be. A dashboard may use it meanwhile."""

    def __init__(self, folder: str | Path, *, reviewer: str | None = None) -> None:
        self._stored = Workspace(Path(folder).expanduser(), create=True)
        self._reviewer = reviewer
        self.folder = self._stored.folder

    def __repr__(self) -> str:
        return f"Workspace({str(self.folder)!r})"

    def settings(self, preset: str | None = None, **changes: str) -> Settings:
        """The settings, after any changes. The presets are standard, commercial and paper."""
        chosen, retired = settings.change_settings(self._stored, preset, changes)
        if retired:
            _warn(["The model was trained on other features. Train again."])
        return chosen

    def import_ads(
        self, *sources: Source, replace_counts: bool = False, **options: Any
    ) -> importing.ImportReport:
        """Import tables, folders, zips or a DataFrame, whose pictures' folder is given with it.

        The options are the command's: `columns`, as in {"clicks": "Link clicks"}, the answer to
        any question, as in `overlap="add"`, and `simulated`, `as_ads` and `dry_run`.
        """
        reading = take_read_options(options)
        reading = replace(reading, overlap="replace") if replace_counts else reading
        with as_paths(sources) as paths, progress("Importing") as update:
            report = importing.import_ads(self._stored, paths, reading, progress=update, **options)
        _warn(report.left_out)
        return report

    def undo_import(self) -> str:
        """Take back the latest import or pairing, and say which that was."""
        return importing.undo_import(self._stored).summary()

    def train(self, *, seed: int = 0) -> pd.DataFrame:
        """Train, and return each kind of model's quality on held-out ads."""
        with progress("Reading ads, then training") as update:
            report = train_here(self._stored, seed=seed, progress=update)
        frame = pd.DataFrame.from_dict(report["held_out"], orient="index")
        return frame.assign(in_use=frame.index == report["kind"], simulated=report["simulated"])

    def score(
        self, *files: str | Path, title: str | None = None, category: str | None = None
    ) -> pd.DataFrame:
        """Predict the CTR of creatives that have not run."""
        from adsee_engine.workflows.score import Score, score_files

        paths = [existing(file) for file in files]
        with progress("Scoring") as update:
            found = score_files(
                self._stored, paths, title=title, category=category, progress=update
            )
        labels = {"informative": found.informative, "simulated": found.simulated}
        return frame_of(found.scores, Score).assign(**labels)

    def enhance(
        self,
        *ad_ids: str,
        kinds: Sequence[str] | None = None,
        directions: Sequence[str] | None = None,
        strength: float = 1.0,
        editor: str | None = None,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Up to three variants for these ads, or for all. A lift is predicted, not measured."""
        from adsee_engine.workflows.enhance import Enhanced, enhance_ads

        request = Request(
            directions if directions is None else tuple(directions),
            strength,
            seed=seed,
            editor=editor,
            kinds=kinds if kinds is None else tuple(kinds),
        )
        with progress("Enhancing") as update:
            batch = enhance_ads(self._stored, list(map(str, ad_ids)), request, progress=update)
        _warn([f'Ad "{ad_id}": {reason}' for ad_id, reason in batch.failed.items()])
        return frame_of(batch.edits, Enhanced).assign(simulated=batch.simulated)

    def resize(self, *ad_ids: str, aspects: Sequence[str] = ()) -> int:
        """Make these formats of each ad, or all four, for review. Returns how many were made."""
        from adsee_engine.workflows.resize import resize_ads

        with progress("Resizing") as update:
            batch = resize_ads(self._stored, list(map(str, ad_ids)), aspects, progress=update)
        _warn(batch.refused)
        return batch.made

    def variant(
        self, ad_id: str, *, image: str | Path | None = None, title: str | None = None
    ) -> int:
        """Add your own picture, headline or both as a variant. Returns its `edit_id`."""
        from adsee_engine.workflows.variants import add_own_variant

        picture = None if image is None else existing(image)
        return add_own_variant(self._stored, str(ad_id), image=picture, headline=title).id

    def pending(self) -> pd.DataFrame:
        """The variants that wait for review, with the paths of both pictures."""
        waiting = review.listed(self._stored, self._stored.query(review.waiting).variants)
        columns = ["id", "ad_id", "title", "verdict", "predicted_lift", "low", "high", "simulated"]
        columns += ["original", "image", "kind", "changes", "basis"]
        return pd.DataFrame(waiting, columns=columns).rename(columns={"id": "edit_id"})

    def approve(self, edit_id: int, *, rights_held: bool) -> None:
        """`rights_held` confirms that you may alter the picture, with its people's consent."""
        review.approve(self._stored, int(edit_id), reviewer=self._name(), rights_held=rights_held)

    def reject(self, edit_id: int, reason: str) -> None:
        review.reject(self._stored, int(edit_id), reviewer=self._name(), reason=reason)

    def undo_review(self, edit_id: int) -> None:
        """Take back an edit's approval or rejection."""
        review.undo(self._stored, int(edit_id), reviewer=self._name())

    def export(
        self,
        output: str | Path,
        *,
        only_new: bool = False,
        max_bytes: int | None = None,
        platform: str | None = None,
        like: str | Path | None = None,
    ) -> pd.DataFrame:
        """Write the approved edits and their controls to a new zip, and return its manifest.

        `like` is your bulk export from that `platform`, and adds bulk.csv. The names of the
        experiments that test the variants are in the result's `attrs["experiments"]`.
        """
        with progress("Exporting") as update:
            bundle = export.export_approved(
                self._stored,
                output=Output(Path(output).expanduser()),
                only_new=only_new,
                platform=platform,
                like=None if like is None else existing(like),
                max_bytes=max_bytes,
                progress=update,
            )
        _warn([*bundle.left_out, *bundle.notes])
        manifest = frame_of(bundle.files, ExportedFile)
        manifest.attrs["experiments"] = [each.name for each in bundle.experiments]
        return manifest

    def experiment(
        self, name: str, *logs: Source, simulated: bool = False, **options: Any
    ) -> pd.DataFrame:
        """As `adsee.lift`, but the logs add to a stored experiment, which enhancing learns from."""
        stored, reading = self._stored, take_read_options(options)
        with as_paths(logs, optional=True) as paths:
            loaded = experiments.add_to_experiment(
                stored, name, paths, reading, options, simulated=simulated
            )
        notes = [loaded.summary, *loaded.notes] if loaded else []
        results = experiment_results(stored, experiments.find_experiment(stored, name))
        return lift_frame(results.analysis, notes).assign(simulated=results.experiment.simulated)

    def plan(self, **wish: Any) -> Needs:
        """What a test can show with this workspace's traffic. The options are the command's."""
        return plan_test(self._stored, Wish(**wish))

    def undo_load(self, name: str) -> str:
        """Take back the experiment's latest load, and return the names of its files."""
        found = experiments.find_experiment(self._stored, name)
        return experiments.undo_last_load(self._stored, found).source

    def sql(self, query: str) -> pd.DataFrame:
        """One read-only query, in DuckDB's SQL. "SHOW TABLES" lists the tables."""
        result = sql.run_query(self._stored, query)
        return pd.DataFrame(result.rows, columns=result.columns)

    def table(self, name: str) -> pd.DataFrame:
        if name not in (names := self.sql("SHOW TABLES").name.tolist()):
            raise InputError(f'There is no table "{name}". Choose among {", ".join(names)}.')
        return self.sql(f'FROM "{name}"')

    def _name(self) -> str:
        return self._reviewer or getpass.getuser()


def _warn(faults: Sequence[str]) -> None:
    """A cell's result is easily ignored, so what was left out is also said."""
    if faults:
        more = f"\nAnd {len(faults) - 5:,} more." * (len(faults) > 5)
        warnings.warn("\n".join(faults[:5]) + more, stacklevel=3)
