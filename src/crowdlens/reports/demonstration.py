"""Both reports, generated from simulated data."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from crowdlens.charts.rendering import load_vega_bundle
from crowdlens.core.io.outputs import create_csv_format
from crowdlens.core.io.reading import Upload
from crowdlens.core.result import Result, TableFactories
from crowdlens.core.writing import to_csv
from crowdlens.reports.document import REPORT_FORMAT, Report, create_directory
from crowdlens.reports.votes import votes_report
from crowdlens.reports.wordle import wordle_report
from crowdlens.votes.simulation import Truth, simulate_show
from crowdlens.wordle.simulation import simulate_results

RESULTS_FILE_NAME, SHOW_FILE_NAME = "simulated-wordle.csv", "simulated-show.csv"
REPORT_FILE_NAMES = ("simulated-wordle-report.html", "simulated-votes-report.html")

WORDS = ("eerie", "watch", "train")
MODELS = ("crowd", "clr", "dirichlet-window", "mean")
PENDING_WEEK = 4
TRUTH = Truth(
    fan_effects={"industry=Athlete": 0.4},
    judge_effects={"age": -0.12, "industry=Singer": 1.5},
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Demo(Result):
    """Tables: forecast ``words``, and the ``chances`` in the show's pending week.

    Attributes
    ----------
    paths
        Where the two reports were written.
    """

    wordle: Report
    votes: Report
    paths: tuple[Path, ...]

    def get_table_factories(self) -> TableFactories:
        word_columns = [
            "word",
            "difficulty",
            *_get_interval_columns("mean_guesses"),
            *_get_interval_columns("fail"),
        ]
        forecast_columns = [
            "contestant",
            "judge_score",
            *_get_interval_columns("share"),
            "p_eliminated",
            "p_win",
        ]
        return {
            "words": lambda: self.wordle.to_frame("forecast-words")[word_columns],
            "chances": lambda: self.votes.to_frame("forecast-risk")[forecast_columns],
        }


def demo(
    folder: str | os.PathLike[str] = "demo",
    *,
    force: bool = False,
    seed: int = 0,
    jobs: int | None = None,
) -> Demo:
    """Simulate a word game and a show, and write their data and both reports in ``folder``.

    An existing file of another format is replaced only with ``force``.
    """
    create_directory(folder)
    contents = {
        RESULTS_FILE_NAME: to_csv(simulate_results(180, seed=seed)).encode(),
        SHOW_FILE_NAME: to_csv(_simulate_live_show(seed)).encode(),
    }
    formats = {name: create_csv_format(content) for name, content in contents.items()}
    for name, output_format in (formats | dict.fromkeys(REPORT_FILE_NAMES, REPORT_FORMAT)).items():
        output_format.validate_path(Path(folder, name), force=force)
    load_vega_bundle()  # Fail fast if the renderer cannot run.
    results, show = (Upload(name, content) for name, content in contents.items())
    wordle = wordle_report(
        results, words=WORDS, models=MODELS, simulated=True, seed=seed, jobs=jobs
    )
    votes = votes_report(show, rules="percent", simulated=True, seed=seed, jobs=jobs)

    for name, content in contents.items():
        formats[name].write_file(Path(folder, name), content, force=force)
    paths = tuple(Path(folder, name) for name in REPORT_FILE_NAMES)
    for report, path in zip((wordle, votes), paths, strict=True):
        report.save(path, force=force)
    return Demo(wordle=wordle, votes=votes, paths=paths, notes=("All the data are simulated.",))


def _simulate_live_show(seed: int) -> pd.DataFrame:
    """Simulate a show whose last season ends at ``PENDING_WEEK``, with scores but no outcomes."""
    show = simulate_show(6, 9, truth=TRUTH, seed=seed)
    is_live = show["season"] == show["season"].iloc[-1]
    is_pending = is_live & (show["week"] == PENDING_WEEK)
    show = show.assign(
        outcome=show["outcome"].mask(is_pending, ""),
        true_vote=show["true_vote"].round(2).mask(is_pending),
    )
    return show[~is_live | (show["week"] <= PENDING_WEEK)]


def _get_interval_columns(name: str) -> list[str]:
    return [name, f"{name}_low", f"{name}_high"]
