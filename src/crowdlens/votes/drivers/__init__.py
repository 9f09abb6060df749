"""Effects of contestant covariates on the judges' scores, the fan vote and survival."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from crowdlens.core.errors import MAX_DRAWS, InputError, check_level, check_range, get_choice
from crowdlens.core.io.findings import format_count
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.progress import track_progress
from crowdlens.core.result import Alert, Result, TableFactories
from crowdlens.votes.constants import DEFAULT_DRAWS, MAX_VALUES, MIN_DRAWS
from crowdlens.votes.contest import Contest
from crowdlens.votes.drivers import summary
from crowdlens.votes.drivers.fans import sample_fan_effects
from crowdlens.votes.drivers.judges import compute_score_sd, sample_judge_effects
from crowdlens.votes.drivers.pooling import CoefficientDraws
from crowdlens.votes.drivers.published import MIN_LABEL_COUNT, build_regressions
from crowdlens.votes.drivers.survival import sample_survival_effects
from crowdlens.votes.drivers.terms import build_design, select_covariates
from crowdlens.votes.fitting.reuse import FitSource, ShowSource, get_contest, resolve_show
from crowdlens.votes.replay.methods import MethodName, PlugInMethod
from crowdlens.votes.rules import RulesSource

__all__ = ["Drivers", "find_drivers"]

SIDES = ("judges", "fans", "survival")
MIN_CONTESTANTS = 8
MAX_R_HAT = 1.05


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Drivers(Result):
    """Effects on each side of a show. A positive effect always favours the contestant.

    Tables: ``effects``, side by side; ``clear``, those with an interval that excludes zero; and
    ``details``, a row for each term and side. The ``posterior`` method adds ``importance`` and
    ``curves``, and the ``published`` method adds ``peaks``.
    """

    details: pd.DataFrame
    extra_tables: Mapping[str, pd.DataFrame]
    method: str
    level: float

    def get_table_factories(self) -> TableFactories:
        extra_tables: TableFactories = {
            name: table.copy for name, table in self.extra_tables.items()
        }
        return {
            "effects": self._tabulate_effects,
            "clear": self._select_significant,
            "details": self.details.copy,
        } | extra_tables

    def _tabulate_effects(self) -> pd.DataFrame:
        table = summary.pivot_effects(self.details, SIDES)
        if "narrowing" in self.details:
            fans = self.details[self.details["side"] == "fans"]
            table["fans_narrowing"] = fans["narrowing"].to_numpy()
        return table

    def _select_significant(self) -> pd.DataFrame:
        table = self._tabulate_effects()
        excludes_zero = [(table[f"{side}_low"] > 0) | (table[f"{side}_high"] < 0) for side in SIDES]
        return table[np.any(excludes_zero, axis=0)].reset_index(drop=True)


def find_drivers(
    source: ShowSource,
    *,
    covariates: str | Sequence[str] | None = None,
    method: MethodName = "posterior",
    fit: FitSource | None = None,
    rules: RulesSource | None = None,
    evidence: Source | None = None,
    draws: int = DEFAULT_DRAWS,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Drivers:
    """Estimate each covariate's effect on the judges' scores, the fan vote and survival.

    Parameters
    ----------
    covariates
        The columns to study together; by default all that describe contestants.
    method
        ``posterior``, or ``published`` for the paper's regressions.
    fit
        A fit of the same show, which supplies its rules and evidence. The votes are sampled
        again, because the fit's prior would bias the effects.
    """
    is_published = get_choice("method", method, {"posterior": False, "published": True})
    check_level(level)
    show = resolve_show(source, fit=fit, rules=rules, evidence=evidence, reading=reading)
    contest = get_contest(show)
    check_range("draws", draws, MIN_DRAWS, min(MAX_DRAWS, MAX_VALUES // len(contest.frame)))
    requested = [covariates] if isinstance(covariates, str) else covariates
    names, exclusion_notes = select_covariates(contest, requested)
    if (contestant_count := contest.contestant_indices.max() + 1) < MIN_CONTESTANTS:
        raise InputError(
            f"{contest.name}: drivers need {MIN_CONTESTANTS} contestants, not {contestant_count}."
        )

    if is_published:
        details, extra_tables, notes = _estimate_published_effects(contest, names, level, seed)
    else:
        details, extra_tables, notes = _estimate_posterior_effects(
            contest, names, draws, level, seed, jobs
        )
    all_notes = (*notes, *exclusion_notes, *contest.notes(list_unused=False))
    return Drivers(
        details=details, extra_tables=extra_tables, method=method, level=level, notes=all_notes
    )


type _Estimates = tuple[pd.DataFrame, dict[str, pd.DataFrame], list[str]]


def _estimate_posterior_effects(
    contest: Contest, names: list[str], draws: int, level: float, seed: int, jobs: int | None
) -> _Estimates:
    design = build_design(contest, names)
    fans, posterior = sample_fan_effects(contest, design, draws, seed, jobs)
    draws = fans.coefficients[..., 0].size
    # numpy and scipy have separate BLAS thread pools, which contend on small matrices.
    with track_progress("Fitting scores and survival"), threadpool_limits(1, "blas"):
        judges = sample_judge_effects(contest, design, draws, seed)
        survival = sample_survival_effects(contest, design, draws, seed)
    candidates = {"judges": judges, "fans": fans, "survival": survival}
    sides = {side: side_draws for side, side_draws in candidates.items() if side_draws}
    if judges:
        log_votes_per_point = posterior.parameters["form"][..., None] / compute_score_sd(contest)
        sides["fans_total"] = CoefficientDraws(
            fans.coefficients + log_votes_per_point * judges.coefficients,
            np.hypot(fans.prior_sds, log_votes_per_point * judges.prior_sds),
        )
    details = summary.tabulate_effects(design, sides, level)
    extra_tables = {
        "importance": summary.tabulate_importance(contest, design, sides, level),
        "curves": summary.tabulate_curves(design, sides, level),
    }
    notes = [*_generate_notes(contest, details, level), *posterior.unexplained.values()]
    return details, extra_tables, notes


def _generate_notes(contest: Contest, details: pd.DataFrame, level: float) -> Iterator[str]:
    sides = set(details["side"])
    yield (
        "A label is compared with the average contestant, other columns held equal. Positive is "
        "good for the contestant. These are associations: casting is not random."
    )
    if (details["term"] == "curve").any():
        yield "A curve above zero favours both ends of a number's range; see the curves table."
    if "judges" in sides:
        mean_score = np.nanmean(contest.get_column("judge_score"))
        yield f"judges: points, in a week whose mean score is {mean_score:.3g}."
    net_clause = ", net of the judges' scores" * ("judges" in sides)
    yield (
        f"fans: log votes{net_clause}; 0.1 is about 10% more. A fans_narrowing near 0 means "
        "that the results say nothing of that effect, and the interval is the prior's."
    )
    if any(week.rule.combine == "rank" or not week.judged for week in contest.weeks):
        yield "Weeks under a rank rule or without judges show a fan effect's sign, not its size."
    if "survival" in sides:
        exits = format_count(sum(week.elimination_count for week in contest.weeks), "exit")
        yield f"survival: the fall in log risk of leaving, by scores and votes, from {exits}."
    reported = details[details["side"].isin(SIDES)]
    significant_count = ((reported["effect_low"] > 0) | (reported["effect_high"] < 0)).sum()
    yield (
        f"{significant_count} of {len(reported)} intervals exclude zero. "
        f"Up to {100 - 100 * level:g}% of effects that are truly nil would do so by chance."
    )
    if (max_r_hat := details["r_hat"].max()) > MAX_R_HAT:
        yield Alert(
            f"NOT CONVERGED: highest R-hat {max_r_hat:.2f}. The effects are rough; raise --draws."
        )


def _estimate_published_effects(
    contest: Contest, names: list[str], level: float, seed: int
) -> _Estimates:
    models = build_regressions(PlugInMethod.estimate(contest, seed), names)
    numeric_columns = contest.frame[names].select_dtypes("number")
    peaks = pd.DataFrame(
        [(name, models.find_peak(name)) for name in numeric_columns],
        columns=["covariate", "fans_peak"],
    )
    notes = [
        "The paper's regressions. judges and fans are z-scores within a week, and survival is the "
        "log odds of staying, given both.",
        f"A label is compared with those that fewer than {MIN_LABEL_COUNT} people have, "
        "or else with the commonest.",
        "The intervals are too narrow: they count every week of a contestant as a new person, and "
        "inferred votes as known.",
        "survival is circular: fan_support was inferred from the exits that it is said to explain.",
    ]
    return models.estimate_effects(level), {"peaks": peaks}, notes
