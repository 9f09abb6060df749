"""The analyses that a votes report uses."""

from dataclasses import dataclass, replace
from typing import Any

from crowdlens.reports.document import Omissions
from crowdlens.votes.alternatives.comparison import Comparison, compare
from crowdlens.votes.alternatives.counterfactuals import WhatIf, whatif
from crowdlens.votes.alternatives.search import Design, design
from crowdlens.votes.drivers import Drivers, find_drivers
from crowdlens.votes.evaluation.backtesting import Backtest, backtest
from crowdlens.votes.evaluation.validation import Validation, validate
from crowdlens.votes.fitting.fit import Fit
from crowdlens.votes.forecasting import Forecast, forecast
from crowdlens.votes.show import Show


@dataclass(frozen=True, kw_only=True, eq=False)
class VotesStudy:
    """The results behind the memo and the sections. An unsupported analysis is None."""

    show: Show
    fit: Fit
    forecast: Forecast | None
    comparison: Comparison | None
    whatif: WhatIf | None
    design: Design | None
    drivers: Drivers | None
    backtest: Backtest | None
    validation: Validation | None
    omissions: Omissions

    @property
    def is_final_pending(self) -> bool:
        """Whether the latest pending week is a final."""
        return next(
            (week.final for week in reversed(self.fit.contest.weeks) if week.pending), False
        )


def run_votes_study(show: Show, fit: Fit, *, seed: int, jobs: int | None) -> VotesStudy:
    """Run each analysis that ``show`` supports, and record failures in ``omissions``."""
    omissions, contest = Omissions(), fit.contest
    attempt = omissions.run_or_skip
    options: dict[str, Any] = {"level": fit.level, "seed": seed, "jobs": jobs}
    has_scores = any(week.judged for week in contest.weeks)

    prediction = comparison = counterfactual = search = drivers = validation = None
    if any(week.pending for week in contest.weeks):
        prediction = attempt("this week's forecast", forecast, fit, **options)
    if has_scores:
        comparison = attempt("the comparison of rules", compare, fit, **options)
    if comparison is not None:
        cases = comparison.to_frame("controversial")
        # By default whatif selects cases only if there are several seasons.
        names = cases["contestant"].unique().tolist() if len(contest.seasons) == 1 else None
        if len(cases):
            counterfactual = attempt(
                "seasons under other rules", whatif, fit, contestant=names, **options
            )
        search = attempt("the search for a better rule", design, fit, **options)
    if show.covariates:
        drivers = attempt("the effects of traits", find_drivers, fit, **options)
    models = ["joint", *["judges"] * has_scores, "uniform"]
    evaluation = attempt("the test of forecasts", backtest, contest, models=models, **options)
    if "true_vote" in show.frame and show.frame["true_vote"].notna().any():
        # contest.table includes the outcomes from the evidence file, and show.frame does not.
        frame = show.frame.assign(outcome=contest.table["outcome"].to_numpy())
        validation = attempt(
            "the test against published votes", validate, replace(show, frame=frame),
            rules=contest.rules, models=["joint"], **options,
        )  # fmt: skip
    return VotesStudy(
        show=show,
        fit=fit,
        forecast=prediction,
        comparison=comparison,
        whatif=counterfactual,
        design=search,
        drivers=drivers,
        backtest=evaluation,
        validation=validation,
        omissions=omissions,
    )
