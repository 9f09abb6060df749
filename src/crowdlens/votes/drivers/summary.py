"""Summary tables of coefficient draws."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from crowdlens.core.arrays import Floats
from crowdlens.core.stats.convergence import compute_ess_and_r_hat
from crowdlens.core.stats.intervals import summarize_draws
from crowdlens.votes.contest import Contest
from crowdlens.votes.drivers.pooling import CoefficientDraws
from crowdlens.votes.drivers.terms import Covariate, RegressionDesign, find_first_rows
from crowdlens.votes.inference.protocol import merge_chains

TERM_COLUMNS = ["covariate", "term", "people"]


def tabulate_effects(
    design: RegressionDesign, sides: Mapping[str, CoefficientDraws], level: float
) -> pd.DataFrame:
    """Return one row for each term and side, with ``narrowing = 1 - posterior sd / prior sd``."""
    contrast = block_diag(*(covariate.contrast for covariate in design.covariates))
    terms = pd.concat(map(_tabulate_terms, design.covariates), ignore_index=True)
    tables = []
    for side, draws in sides.items():
        chains = draws.coefficients @ contrast.T
        effects, (ess, r_hat) = merge_chains(chains), compute_ess_and_r_hat(chains, jobs=1)
        prior_variance = (
            contrast**2 @ (merge_chains(draws.prior_sds) ** 2).mean(axis=0)[design.covariate_index]
        )
        tables.append(
            terms.assign(
                side=side,
                **summarize_draws("effect", effects, level),
                p_positive=(effects > 0).mean(axis=0),
                narrowing=np.maximum(1 - effects.std(axis=0) / np.sqrt(prior_variance), 0),
                ess=ess.round(),
                r_hat=r_hat,
            )
        )
    return pd.concat(tables, ignore_index=True)


def pivot_effects(details: pd.DataFrame, sides: tuple[str, ...]) -> pd.DataFrame:
    """Return one row for each term, with an estimate and an interval for each of ``sides``."""
    table = details[TERM_COLUMNS].drop_duplicates().set_index(TERM_COLUMNS)
    for side in sides:
        rows = details[details["side"] == side].set_index(TERM_COLUMNS)
        for suffix in ("", "_low", "_high"):
            table[side + suffix] = rows["effect" + suffix]
    return table.reset_index()


def tabulate_importance(
    contest: Contest, design: RegressionDesign, sides: Mapping[str, CoefficientDraws], level: float
) -> pd.DataFrame:
    """Return the standard deviation over contestants of each covariate's linear predictor."""
    first_rows = find_first_rows(contest)
    rows = []
    for covariate, side, coefficients in _split_by_covariate(design, sides):
        contributions = coefficients @ covariate.matrix[first_rows].T
        summary = summarize_draws("spread", contributions.std(axis=1), level)
        rows.append({"covariate": covariate.name, "side": side, **summary})
    return pd.DataFrame(rows)


def tabulate_curves(
    design: RegressionDesign, sides: Mapping[str, CoefficientDraws], level: float
) -> pd.DataFrame:
    """Return each numeric covariate's effect at up to 40 values, against the mean contestant."""
    tables = []
    for covariate, side, coefficients in _split_by_covariate(design, sides):
        if covariate.is_numeric:
            values = covariate.values.dropna().drop_duplicates().sort_values()
            values = values.iloc[np.unique(np.linspace(0, len(values) - 1, 40).round().astype(int))]
            effect = summarize_draws(
                "effect", coefficients @ covariate.matrix[values.index].T, level
            )
            keys = {"covariate": covariate.name, "side": side, "value": values.to_numpy()}
            tables.append(pd.DataFrame(keys | effect))
    columns = ["covariate", "side", "value", "effect", "effect_low", "effect_high"]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)


def _tabulate_terms(covariate: Covariate) -> pd.DataFrame:
    values = covariate.name, covariate.terms, covariate.contestant_counts
    return pd.DataFrame(dict(zip(TERM_COLUMNS, values, strict=True)))


def _split_by_covariate(
    design: RegressionDesign, sides: Mapping[str, CoefficientDraws]
) -> Iterator[tuple[Covariate, str, Floats]]:
    for index, covariate in enumerate(design.covariates):
        for side, draws in sides.items():
            yield (
                covariate,
                side,
                merge_chains(draws.coefficients)[:, design.covariate_index == index],
            )
