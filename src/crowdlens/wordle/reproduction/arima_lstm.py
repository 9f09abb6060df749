"""The claims of the ARIMA-LSTM paper: a forecast for 1 March 2023, and four classes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.stats.claims import Claim, create_numeric_claim
from crowdlens.wordle.analysis.clusterings import cluster_by_distribution
from crowdlens.wordle.data.results import Results
from crowdlens.wordle.dates import index_by_date
from crowdlens.wordle.models import build_outcome_model
from crowdlens.wordle.outcomes.protocol import OUTCOMES
from crowdlens.wordle.outcomes.shares import shares_of, with_shares
from crowdlens.wordle.timeseries.diagnostics import run_series_tests

PAPER = "wordle-arima-lstm"
PUBLISHED_CLASS_PERCENTAGES = np.array([78.6, 16.2, 3.1, 2.2])


def check_claims(results: Results, *, seed: int, jobs: int | None) -> Iterator[Claim]:
    """Yield the paper's claims, each with the reproduced value."""
    days = with_shares(results.days, needed=1)
    yield from _check_diagnostics(days)
    yield _check_march_forecast(days, seed)
    yield from _check_classes(days, seed)


def _check_diagnostics(days: pd.DataFrame) -> Iterator[Claim]:
    shares = index_by_date(days)
    tests = pd.concat(run_series_tests(shares[outcome]) for outcome in OUTCOMES)
    rejections = tests.groupby("series")["rejected"].sum()
    for claim, supporting_count, explanation in (
        (
            "Shares are not stationary until differenced",
            len(OUTCOMES) - rejections["level"],
            "The Dickey-Fuller test rejects a unit root without any differencing.",
        ),
        (
            "ARIMA(3,1,1) leaves white noise",
            len(OUTCOMES) - rejections["residual"],
            "The Ljung-Box test finds autocorrelation in the residuals.",
        ),
    ):
        is_majority = bool(supporting_count > len(OUTCOMES) / 2)
        reproduced = f"{supporting_count} of {len(OUTCOMES)} shares"
        yield Claim(
            paper=PAPER,
            claim=claim,
            published="yes",
            ours=reproduced,
            reproduces=is_majority,
            why="" if is_majority else explanation,
        )


def _check_march_forecast(days: pd.DataFrame, seed: int) -> Claim:
    claim, rng = "Solved in 3 to 6 tries on 2023-03-01 (%)", np.random.default_rng(seed)
    try:
        model = build_outcome_model("arima-lstm")
    except InputError as error:
        return Claim(
            paper=PAPER, claim=claim, published="92.33", ours="", reproduces=None, why=str(error)
        )
    schedule = pd.DataFrame({"date": [pd.Timestamp("2023-03-01")], "word": ["eerie"]})
    shares = model.fit(days, rng=rng).forecast(schedule, draws=1, rng=rng).mean[0]
    explanation = "The paper gives neither the network's settings nor the weights of its average."
    return create_numeric_claim(PAPER, claim, 92.33, shares[2:6].sum(), within=1, why=explanation)


def _check_classes(days: pd.DataFrame, seed: int) -> Iterator[Claim]:
    clustering = cluster_by_distribution(shares_of(days), seed=seed)
    sizes = 100 * np.bincount(clustering.classify(shares_of(days))) / len(days)
    is_close = bool(np.abs(sizes - PUBLISHED_CLASS_PERCENTAGES).max() <= 3)
    explanation = (
        "Difficulty varies smoothly, with no gaps between groups. The paper's hard-mode "
        "adjustment is lost from its text, so the plain distribution is clustered."
    )
    yield Claim(
        paper=PAPER,
        claim="Days in four classes, easy to hard (%)",
        published="/".join(f"{size:.1f}" for size in PUBLISHED_CLASS_PERCENTAGES),
        ours="/".join(f"{size:.1f}" for size in sizes),
        reproduces=is_close,
        why="" if is_close else explanation,
    )
    yield create_numeric_claim(
        PAPER, "Silhouette", 0.83, clustering.silhouette, within=0.05, why=explanation
    )
