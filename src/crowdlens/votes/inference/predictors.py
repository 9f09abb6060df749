"""The predictors of mean log popularity: the judges' scores, and covariates."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats, Ints
from crowdlens.votes.contest import Contest
from crowdlens.votes.priors import RESPONSES, Normal, Prior

NUMERIC_SD = 0.15
"""The prior standard deviation of a covariate's effect, per standard deviation of its values."""

LABEL_SD, LABEL_DF = 0.15, 3.0
"""The hyperprior of the variance that a column's label effects share.

It is scaled inverse chi-squared, with scale ``LABEL_SD ** 2`` and ``LABEL_DF`` degrees of freedom.
"""


@dataclass(frozen=True)
class Predictor:
    """One column of the design matrix: it adds ``effect * values`` to log popularity in ``rows``.

    Effects with the same ``pool``, the name of a categorical column, share a prior standard
    deviation, which is sampled.
    """

    name: str
    rows: Ints
    values: Floats
    prior: Normal
    pool: str | None = None


def _build_responses(contest: Contest, prior: Prior) -> Iterator[Predictor]:
    """Yield the mean z-score so far, and this week's z-score less that mean."""
    rows = np.arange(len(contest.frame))
    yield Predictor("form", rows, contest.form, prior.form)
    yield Predictor("performance", rows, contest.score_z - contest.form, prior.performance)


def _build_covariates(contest: Contest, prior: Prior) -> Iterator[Predictor]:
    for column in prior.covariates:
        if column in contest.frame:
            yield from _encode_covariate(contest.frame[column], contest, prior)


type Term = Callable[[Contest, Prior], Iterable[Predictor]]

TERMS: list[Term] = [_build_responses, _build_covariates]
"""The terms of mean log popularity. A term that is added here is sampled, stored and replayed.

It should take its prior from ``prior.effects`` where that has its name, as calibration puts it
there. In a week that was not performed, a contestant keeps the value of their last performance.
"""


def build_predictors(contest: Contest, prior: Prior) -> list[Predictor]:
    """Return the predictors of all ``TERMS``."""
    return [predictor for term in TERMS for predictor in term(contest, prior)]


def build_effect_predictors(contest: Contest, prior: Prior) -> list[Predictor]:
    """Return all but the responses, which a replay recomputes from the scores that it draws."""
    return [
        predictor
        for predictor in build_predictors(contest, prior)
        if predictor.name not in RESPONSES
    ]


def _encode_covariate(column: pd.Series, contest: Contest, prior: Prior) -> Iterator[Predictor]:
    name = str(column.name)
    if pd.api.types.is_numeric_dtype(column):
        # Centre on each season's first week, whose mean does not depend on the eliminations.
        frame = contest.frame
        first_week_values = column.where(
            frame["week"] == frame.groupby("season")["week"].transform("min")
        )
        centre = first_week_values.groupby(frame["season"]).transform("mean").fillna(column.mean())
        centred = (column - centre).fillna(0.0)
        if (sd := centred.std(ddof=0)) > 0:
            default_prior = Normal.model_construct(mean=0.0, sd=NUMERIC_SD / sd)
            rows = np.arange(len(column))
            yield Predictor(name, rows, centred.to_numpy(), prior.effects.get(name, default_prior))
        return
    for label, rows in column.groupby(column).indices.items():
        key = f"{name}={label}"
        if key in prior.effects:
            yield Predictor(key, rows, np.ones(len(rows)), prior.effects[key])
        else:
            yield Predictor(key, rows, np.ones(len(rows)), Normal(mean=0, sd=LABEL_SD), pool=name)
