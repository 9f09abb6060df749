"""Backtests: each past elimination is forecast from its season's earlier weeks, and scored."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.errors import InputError, check_level
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.parallel import parallel_map
from crowdlens.core.result import Result, TableFactories
from crowdlens.core.stats.intervals import compute_interval
from crowdlens.votes.constants import DEFAULT_DRAWS, Outcome
from crowdlens.votes.contest import KEYS, Contest, read_contest
from crowdlens.votes.fitting.calibration import fit_held_out_priors
from crowdlens.votes.inference import MODELS, ModelSpecs, label_models
from crowdlens.votes.inference.eliminations import compute_elimination_probabilities
from crowdlens.votes.inference.joint.initialization import describe_infeasible_weeks
from crowdlens.votes.inference.protocol import EliminationForecaster, VoteModel
from crowdlens.votes.priors import Prior
from crowdlens.votes.rules import RulesSource
from crowdlens.votes.show import Show

METRICS = ("log_loss", "brier", "top1")
BIN_EDGES = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1)
BOOTSTRAP_COUNT = 2000

_MODEL_OVERRIDES = {"joint": "joint:thin=1,extensions=0"}
"""One season mixes quickly, so its hundreds of fits are neither thinned nor extended."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Backtest(Result):
    """Tables: ``scores``; ``rows``, the first model's forecasts; ``all_rows``; ``calibration``."""

    forecasts: pd.DataFrame
    level: float

    def get_table_factories(self) -> TableFactories:
        return {
            "scores": self._tabulate_scores,
            "rows": self._select_first_model,
            "all_rows": lambda: self.forecasts,
            "calibration": self._tabulate_calibration,
        }

    def _select_first_model(self) -> pd.DataFrame:
        is_first_model = self.forecasts["model"] == self.forecasts["model"].iloc[0]
        return self.forecasts[is_first_model].drop(columns="model")

    def _tabulate_scores(self) -> pd.DataFrame:
        """Return each model's mean weekly scores.

        For a week with ``k`` eliminations, probabilities ``p`` and elimination indicators ``y``,
        ``log_loss = -sum(y * log(p / k)) / k`` and ``brier = sum((p - y)**2)``. ``top1`` is the
        mean of ``y`` over the contestants with the largest ``p``.
        """
        rows, week_key = self.forecasts, ["model", "season", "week"]
        probability, is_eliminated = rows["p_eliminated"], rows["eliminated"]
        grouped = rows.groupby(week_key, sort=False)
        exit_count = grouped["eliminated"].transform("sum")
        is_top = probability == grouped["p_eliminated"].transform("max")
        weeks = rows[week_key].assign(
            exits=is_eliminated,
            log_loss=-is_eliminated
            * np.log(probability.clip(lower=1e-15) / exit_count)
            / exit_count,
            brier=(probability - is_eliminated) ** 2,
            top1=is_eliminated * is_top / is_top.groupby(grouped.ngroup()).transform("sum"),
        )
        weeks = weeks.groupby(week_key, sort=False, as_index=False).sum()
        subsets = {"one exit": weeks[weeks["exits"] == 1], "all": weeks}
        return pd.DataFrame(
            {
                "model": model,
                "weeks": name,
                "n": len(model_weeks),
                **self._bootstrap_means(model_weeks),
            }
            for name, subset in subsets.items()
            for model, model_weeks in subset.groupby("model", sort=False)
        )

    def _bootstrap_means(self, weeks: pd.DataFrame) -> dict[str, float]:
        """Return the mean of each of ``METRICS``, with a percentile bootstrap interval.

        The bootstrap resamples whole seasons, or weeks if there are fewer than 10 seasons.
        """
        rng, by_season = np.random.default_rng(0), weeks["season"].nunique() >= 10
        blocks = weeks["season"] if by_season else weeks.index
        totals = weeks[[*METRICS]].assign(weeks=1).groupby(blocks).sum().to_numpy()
        resampled = rng.choice(totals, (BOOTSTRAP_COUNT, len(totals))).sum(axis=1)
        draws = resampled[:, :-1] / resampled[:, -1:]
        if not by_season:
            # The bootstrap interval has zero width when hit_count == len(weeks); sample the
            # Jeffreys Beta posterior instead.
            hit_count = weeks["top1"].sum()
            draws[:, METRICS.index("top1")] = rng.beta(
                hit_count + 0.5, len(weeks) - hit_count + 0.5, BOOTSTRAP_COUNT
            )
        low, high = compute_interval(draws, self.level)
        means: dict[str, float] = {}
        for index, name in enumerate(METRICS):
            means[name] = mean = weeks[name].mean()
            means |= {f"{name}_low": min(low[index], mean), f"{name}_high": max(high[index], mean)}
        return means

    def _tabulate_calibration(self) -> pd.DataFrame:
        labels = [f"up to {edge:.0%}" for edge in BIN_EDGES[1:]]
        bins = pd.cut(self.forecasts["p_eliminated"], BIN_EDGES, labels=labels, include_lowest=True)
        table = self.forecasts.groupby(["model", bins.rename("chance")], observed=True).agg(
            n=("eliminated", "size"),
            forecast=("p_eliminated", "mean"),
            observed=("eliminated", "mean"),
        )
        return table.reset_index().astype({"chance": str})


def backtest(
    source: Source | Show | Contest,
    *,
    rules: RulesSource | None = None,
    models: ModelSpecs | None = None,
    evidence: Source | None = None,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Backtest:
    """Forecast every week with an elimination, given its scores and its elimination count.

    Parameters
    ----------
    models
        Names, ``module:Class`` or objects, or a mapping from labels to these. By default
        ``joint``, ``judges``, ``uniform`` and ``rejection``.
    """
    check_level(level)
    built_models = {
        name: MODELS.build_model(
            _MODEL_OVERRIDES.get(spec, spec) if isinstance(spec, str) else spec
        )
        for name, spec in label_models(models or list(MODELS.entries)).items()
    }
    contest = read_contest(source, rules, evidence=evidence, reading=reading)
    if not (weeks := contest.elimination_weeks):
        raise InputError(f"{contest.name} has no week with an exit. A backtest needs at least one.")
    rows = contest.frame.iloc[np.r_[tuple(week.rows for week in weeks)]]
    tables = [
        rows[KEYS].assign(
            p_eliminated=np.concatenate(_forecast_exits(model, contest, seed, jobs)),
            eliminated=(rows["outcome"] == Outcome.ELIMINATED).astype(int),
            model=name,
        )
        for name, model in built_models.items()
    ]
    score_clause = " and that week's scores" * any(week.judged for week in weeks)
    note = (
        f"Each forecast saw its own season's earlier weeks{score_clause}. "
        "No parameter was fitted on the season being scored."
    )
    notes = (*contest.notes(), *describe_infeasible_weeks(contest), note)
    forecasts = pd.concat(tables, ignore_index=True)
    return Backtest(forecasts=forecasts, level=level, notes=notes)


def _forecast_exits(
    model: VoteModel | EliminationForecaster, contest: Contest, seed: int, jobs: int | None
) -> list[Floats]:
    """Call the model's ``forecast_exits``, or else refit for each week under a held-out prior."""
    if isinstance(model, EliminationForecaster):
        return model.forecast_eliminations(contest, seed=seed, jobs=jobs)
    priors = fit_held_out_priors(contest, seed=seed, jobs=jobs)
    tasks = [
        (contest.truncate_before_outcome(week), priors[week.season], week.elimination_count)
        for week in contest.elimination_weeks
    ]
    return parallel_map(partial(_forecast_week, model, seed), tasks, label="Forecasting", jobs=jobs)


def _forecast_week(model: VoteModel, seed: int, task: tuple[Contest, Prior, int]) -> Floats:
    history, prior, exit_count = task
    posterior = model.sample(history, prior, draws=2 * DEFAULT_DRAWS, seed=seed, jobs=1)
    return compute_elimination_probabilities(
        history, posterior, prior, len(history.weeks) - 1, exit_count
    )
