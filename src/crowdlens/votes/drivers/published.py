"""The regressions of MCM 2026 team 2613579 (its equations 17 to 21), as published.

They treat every week of a contestant as independent, and the rejection sampler's means as data.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.errors import InputError
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest
from crowdlens.votes.drivers.summary import TERM_COLUMNS
from crowdlens.votes.replay.methods import PlugInMethod
from crowdlens.votes.tally import standardize_scores

MIN_LABEL_COUNT = 4
"""The contestant count from which a label gets a term, as in the paper. The rest are baseline."""


@dataclass(frozen=True, eq=False)
class Regressions:
    """The paper's regressions for one show. ``popularity`` is its Z_fan, of shape (rows,)."""

    contest: Contest
    popularity: Floats
    regressors: pd.DataFrame

    def estimate_effects(self, level: float) -> pd.DataFrame:
        """Fit equations 19, 18 and 17. Skip 19 without scores, and 17 without eliminations."""
        contest, regressors = self.contest, self.regressors
        if len(regressors) <= (threshold := regressors.shape[1] + 3):
            raise InputError(
                f"{contest.name}: the published regressions need more than {threshold} "
                f"performances here, not {len(regressors)}. Name fewer columns with --covariate."
            )
        contestant_count, tables = contest.contestant_indices.max() + 1, []
        is_linear = regressors.columns.get_level_values("term") != "squared"
        survival_regressors = regressors.loc[:, is_linear].copy()
        if contest.score_z.any():
            tables.append(_fit_regression("judges", contest.score_z, regressors, level))
            survival_regressors["judge_score", "per sd", contestant_count] = contest.score_z
        tables.append(_fit_regression("fans", self.popularity, regressors, level))
        survival_regressors["fan_support", "per sd", contestant_count] = self.popularity
        if (is_eliminated := contest.outcomes == Outcome.ELIMINATED).any():
            tables.append(
                _fit_regression("survival", 1.0 - is_eliminated, survival_regressors, level)
            )
        return pd.concat(tables, ignore_index=True)

    def find_peak(self, name: str) -> float:
        """Return the ``name`` at which cubic-fitted popularity peaks (equation 21), or NaN."""
        values = self.contest.get_column(name)
        is_observed = ~np.isnan(values)
        if len(np.unique(values[is_observed])) < 4:
            return np.nan
        cubic = np.polynomial.Polynomial.fit(values[is_observed], self.popularity[is_observed], 3)
        derivative = cubic.deriv()
        roots = derivative.roots()[np.isreal(derivative.roots())].real
        is_in_range = (np.nanmin(values) <= roots) & (roots <= np.nanmax(values))
        return next(iter(roots[is_in_range & (derivative.deriv()(roots) < 0)]), np.nan)


def build_regressions(votes: PlugInMethod, names: Sequence[str]) -> Regressions:
    """Build the regressors for the columns ``names``, and Z_fan from the estimate ``votes``."""
    contest, columns = votes.contest, {}
    for name in names:
        column = contest.frame[name]
        if pd.api.types.is_numeric_dtype(column):
            z = ((column - column.mean()) / column.std()).fillna(0.0)
            contestant_count = len(np.unique(contest.contestant_indices[column.notna()]))
            columns[name, "per sd", contestant_count] = z
            if column.nunique() > 2:
                columns[name, "squared", contestant_count] = z**2
            continue
        counts = pd.Series(contest.contestant_indices).groupby(column).nunique()
        counts = counts[counts >= MIN_LABEL_COUNT].sort_values(ascending=False, kind="stable")
        has_baseline = not column.isin(counts.index).all()
        for label, contestant_count in counts.iloc[0 if has_baseline else 1 :].items():
            columns[name, label, contestant_count] = column.eq(label).astype(float)
    if not columns:
        raise InputError(
            f"{contest.name}: the published regressions need a numeric covariate, or a label that "
            f"{MIN_LABEL_COUNT} contestants share."
        )
    popularity = np.empty(len(contest.frame))
    for week in contest.weeks:
        standardize_scores(votes.shares[0, week.rows], popularity[week.rows])
    return Regressions(contest, popularity, pd.DataFrame(columns).rename_axis(columns=TERM_COLUMNS))


def _fit_regression(
    side: str, response: Floats, regressors: pd.DataFrame, level: float
) -> pd.DataFrame:
    """Fit logistic regression for survival and least squares otherwise, with Wald intervals."""
    import statsmodels.api as sm

    data = response, np.column_stack([np.ones(len(regressors)), regressors])
    with warnings.catch_warnings(action="ignore"):  # Separation yields a very wide interval.
        fit = (sm.GLM(*data, sm.families.Binomial()) if side == "survival" else sm.OLS(*data)).fit()
        low, high = fit.conf_int(1 - level)[1:].T
    return regressors.columns.to_frame(index=False).assign(
        side=side, effect=fit.params[1:], effect_low=low, effect_high=high, p_value=fit.pvalues[1:]
    )
