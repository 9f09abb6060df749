"""The design matrix of a show's covariates, shared by the judge, fan and survival models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats, Ints
from crowdlens.core.errors import InputError, get_choice
from crowdlens.core.io.findings import format_value
from crowdlens.votes.contest import Contest
from crowdlens.votes.show.layout import COLUMNS

MISSING_LABEL = "(not given)"
MAX_LABELS, MAX_TERMS = 200, 500
MIN_QUADRATIC_VALUES = 10
"""The number of distinct values from which a numeric covariate gets a quadratic term."""

MAX_UNPOOLED_LABELS, MIN_UNPOOLED_GROUP_SIZE = 5, 10
"""A categorical covariate is partially pooled unless it is within both limits."""


@dataclass(frozen=True, eq=False)
class Covariate:
    """One covariate, as a block of a design matrix.

    Attributes
    ----------
    values
        The column, of shape (rows,).
    terms
        The name of each coefficient.
    matrix
        The block of the design matrix, of shape (rows, terms).
    contrast
        The (terms, terms) matrix that maps coefficients to reported effects: a label relative to
        the mean contestant, or a slope per power-of-ten step of a numeric covariate.
    contestant_counts
        The number of contestants with data for each term.
    """

    name: str
    values: pd.Series
    terms: tuple[str, ...]
    matrix: Floats
    contrast: Floats
    contestant_counts: Ints
    is_pooled: bool = False

    @property
    def is_numeric(self) -> bool:
        return pd.api.types.is_numeric_dtype(self.values)


@dataclass(frozen=True, eq=False)
class RegressionDesign:
    """The concatenated covariates. Coefficient arrays follow the column order of ``matrix``."""

    covariates: tuple[Covariate, ...]

    @cached_property
    def matrix(self) -> Floats:
        return np.hstack([covariate.matrix for covariate in self.covariates])

    @cached_property
    def covariate_index(self) -> Ints:
        """Each coefficient's index in ``covariates``."""
        sizes = [len(covariate.terms) for covariate in self.covariates]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def is_pooled(self) -> np.ndarray:
        """Whether each covariate's coefficients share an estimated standard deviation."""
        return np.array([covariate.is_pooled for covariate in self.covariates])


def select_covariates(contest: Contest, names: Sequence[str] | None) -> tuple[list[str], list[str]]:
    """Return the names of the usable covariates, and a note for each excluded one.

    Raise ``InputError`` if a covariate listed in ``names`` is unusable.
    """
    columns = {str(name): contest.frame[name] for name in contest.frame if name not in COLUMNS}
    if not columns:
        raise InputError(f"{contest.name} has no covariate columns. Add a column such as age.")
    usable, notes = [], []
    for name in dict.fromkeys(names or columns):
        if not (cause := _find_exclusion_reason(get_choice("covariate", name, columns), contest)):
            usable.append(name)
        elif names:
            raise InputError(f"{contest.name}: {name} cannot be used, as {cause}.")
        else:
            notes.append(f"{name} is left out, as {cause}.")
    if not usable:
        raise InputError(f"{contest.name} has no covariate to use. {' '.join(notes)}")
    if (term_count := sum(_count_terms(columns[name]) for name in usable)) > MAX_TERMS:
        raise InputError(
            f"{contest.name}: the covariates have {term_count:,} effects, "
            f"and the limit is {MAX_TERMS}. Name fewer with --covariate."
        )
    return usable, notes


def build_design(contest: Contest, names: Sequence[str]) -> RegressionDesign:
    """Encode the columns ``names`` of ``contest.frame``."""
    columns = [contest.frame[name] for name in names]
    encoders = [
        _encode_numeric if pd.api.types.is_numeric_dtype(column) else _encode_categorical
        for column in columns
    ]
    return RegressionDesign(
        tuple(encode(column, contest) for encode, column in zip(encoders, columns, strict=True))
    )


def find_first_rows(contest: Contest) -> Ints:
    """Return each contestant's first row index. Means over these have no survivorship bias."""
    return np.unique(contest.contestant_indices, return_index=True)[1]


def _count_terms(column: pd.Series) -> int:
    return 2 if pd.api.types.is_numeric_dtype(column) else column.nunique(dropna=False)


def _find_exclusion_reason(column: pd.Series, contest: Contest) -> str | None:
    is_numeric = pd.api.types.is_numeric_dtype(column)
    if column.groupby(contest.week_indices).nunique(dropna=is_numeric).max() < 2:
        return "it never differs between the contestants of one week"
    if _count_terms(column) > MAX_LABELS:
        return f"it has more than {MAX_LABELS} labels"
    if not is_numeric and pd.Series(contest.contestant_indices).groupby(column).nunique().max() < 2:
        return "no two contestants share a label"
    return None


def _encode_categorical(column: pd.Series, contest: Contest) -> Covariate:
    """Return one indicator term for each label, in descending order of contestant count."""
    values = column.fillna(MISSING_LABEL)
    counts = pd.Series(contest.contestant_indices).groupby(values).nunique()
    counts = counts.sort_values(ascending=False, kind="stable")
    contestant_counts = counts.to_numpy()
    is_pooled = len(counts) > MAX_UNPOOLED_LABELS or counts.min() < MIN_UNPOOLED_GROUP_SIZE
    return Covariate(
        name=str(column.name),
        values=values,
        terms=tuple(counts.index),
        matrix=np.eye(len(counts))[counts.index.get_indexer(values)],
        contrast=np.eye(len(counts)) - contestant_counts / contestant_counts.sum(),
        contestant_counts=contestant_counts,
        is_pooled=is_pooled,
    )


def _encode_numeric(column: pd.Series, contest: Contest) -> Covariate:
    """Return a standardized linear term and, given enough values, an orthogonal quadratic term.

    Moments are computed over distinct (contestant, value) pairs rather than over performances.
    """
    distinct = pd.DataFrame({"contestant": contest.contestant_indices, "value": column})
    distinct = distinct.dropna(subset="value").drop_duplicates()
    mean, sd = distinct["value"].mean(), distinct["value"].std(ddof=0)
    z, distinct_z = (
        (values - mean).to_numpy(dtype=float) / sd for values in (column, distinct["value"])
    )
    is_indicator = column.nunique() == 2 and np.ptp(distinct["value"]) == 1
    step = 1.0 if is_indicator else _round_to_power_of_ten(sd)
    terms, columns, scales = [f"per {format_value(step)}"], [z], [step / sd]
    if column.nunique() >= MIN_QUADRATIC_VALUES:
        linear_fit = np.polyfit(distinct_z, distinct_z**2, 1)
        residual_sd = (distinct_z**2 - np.polyval(linear_fit, distinct_z)).std()
        terms.append("curve")
        columns.append((z**2 - np.polyval(linear_fit, z)) / residual_sd)
        scales.append((step / sd) ** 2 / residual_sd)
    return Covariate(
        name=str(column.name),
        values=column,
        terms=tuple(terms),
        matrix=np.nan_to_num(np.column_stack(columns)),
        contrast=np.diag(scales),
        contestant_counts=np.full(len(terms), distinct["contestant"].nunique()),
    )


def _round_to_power_of_ten(value: float) -> float:
    """Return the power of ten nearest to ``value`` on a log scale.

    >>> _round_to_power_of_ten(13.6), _round_to_power_of_ten(0.2)
    (10.0, 0.1)
    """
    return 10.0 ** round(math.log10(value))
