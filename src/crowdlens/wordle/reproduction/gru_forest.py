"""The claims of MCM 2023 team 2300348: a GRU, word attributes, a forest and five levels."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.stats.claims import Claim, create_numeric_claim
from crowdlens.wordle.analysis.attributes import Attributes, analyse_attributes
from crowdlens.wordle.analysis.clusterings import cluster_by_rate, compute_difficulty_rate
from crowdlens.wordle.counts.scales import count_series
from crowdlens.wordle.data.results import Results
from crowdlens.wordle.outcomes.shares import shares_of, with_shares
from crowdlens.wordle.timeseries.recurrent import Gru

PAPER = "wordle-gru-forest"
PUBLISHED_EERIE_SHARES = np.array([1.0, 7, 23, 30, 23, 13, 3])

_check_numeric_claim = partial(create_numeric_claim, PAPER)


def check_claims(results: Results, *, seed: int, jobs: int | None) -> Iterator[Claim]:
    """Yield the paper's claims. The forest's nested grid search dominates the run time."""
    analysis = analyse_attributes(results, search=True, seed=seed, jobs=jobs)
    yield from _check_gru(results, seed)
    yield from _check_attributes(analysis)
    yield from _check_forest(analysis)
    yield from _check_levels(analysis)


def _check_gru(results: Results, seed: int) -> Iterator[Claim]:
    """Train on the first 80% of the days, and score one-step-ahead forecasts of the rest."""
    try:
        gru = Gru()
    except InputError as error:
        yield _make_untestable_claim(
            "GRU's relative error, and relative RMSE (%)", "2.1569, 6.4957", error
        )
        return
    counts = count_series(results.days, needed=gru.min_days)
    train_count = round(0.8 * len(counts))
    network = gru.fit_network(counts.iloc[:train_count], rng=np.random.default_rng(seed))
    days = counts.iloc[train_count:].to_frame("actual")
    days["forecast"] = network.forecast_recursively(counts, np.arange(train_count, len(counts)), 1)[
        :, 0
    ]
    days["yesterday"] = counts.ffill().shift()
    days = days.dropna()

    for suffix, test_days in (
        ("without", days.drop("2022-12-25", errors="ignore")),
        ("with", days),
    ):
        errors = test_days.sub(test_days["actual"], axis=0)
        mape = 100 * errors.div(test_days["actual"], axis=0).abs().mean()
        relative_bias = abs(errors["forecast"].mean()) / test_days["actual"].mean()
        yield _check_numeric_claim(
            f"GRU's relative error, {suffix} 25 December (%)",
            2.1569,
            mape["forecast"],
            within=0.5,
            why=f"The published figure is a gap between two means (ours: {relative_bias:.1%}). "
            f"'Same as yesterday' errs by {mape['yesterday']:.1f}% a day.",
        )
        yield _check_numeric_claim(
            f"GRU's relative RMSE, {suffix} 25 December (%)",
            6.4957,
            100 * np.sqrt((errors["forecast"] ** 2).mean()) / test_days["actual"].mean(),
            within=1,
            why="The counts scored are below nearly all that it was trained on, and min-max "
            "scaling leaves them a sliver of its range, so its error depends on the seed.",
        )


def _check_attributes(analysis: Attributes) -> Iterator[Claim]:
    """Check the correlations and the gaps between medians."""
    correlations = analysis.to_frame("correlations").set_index("attribute")
    gaps = analysis.to_frame("gaps").groupby("attribute")["gap"].first()
    explanation = "The paper does not name its word lists."
    for attribute, test, published in (
        ("word_frequency", "pearson", -0.3165),
        ("letter_frequency", "pearson", -0.4005),
        ("letter_frequency", "spearman", -0.4005),
    ):
        claim = f"{test.title()} correlation of {attribute.replace('_', ' ')} with the score"
        claim += " (the original's test)" if test == "spearman" else ""
        yield _check_numeric_claim(
            claim, published, correlations[test][attribute], within=0.03, why=explanation
        )
    for attribute, published in (("repeated_letter", 0.130), ("part_of_speech", 0.060)):
        claim = f"Gap in median score by {attribute.replace('_', ' ')}"
        yield _check_numeric_claim(claim, published, gaps[attribute], within=0.01, why=explanation)


def _check_forest(analysis: Attributes) -> Iterator[Claim]:
    """Check the forest's errors, and its sensitivity to noise."""
    errors = analysis.to_frame("forest").set_index("days")
    for metric, published in (("mse", 20.71), ("mae", 3.244)):
        yield _check_numeric_claim(
            f"Forest's {metric.upper()}, by nested cross-validation",
            published,
            errors[metric]["cross-validated"],
            within=0.05 * published,
            why="The original calls it a training figure; in-sample, ours is "
            f"{errors[metric]['in-sample']:.4g}.",
        )
    shift = analysis.to_frame("noise").query("noise == 0.05")["shift"].max()
    yield Claim(
        paper=PAPER,
        claim="Small noise in an attribute hardly moves the forecast",
        published="stable",
        ours=f"{shift:.2f} points",
        reproduces=bool(shift < 0.5),
        why="" if shift < 0.5 else "Noise of 0.05 standard deviations moves it by half a point.",
    )


def _check_levels(analysis: Attributes) -> Iterator[Claim]:
    """Check EERIE's forecast and level, and the difficulty rates."""
    schedule = pd.DataFrame({"date": [pd.Timestamp("2023-03-01")], "word": ["eerie"]})
    eerie_shares = analysis.forest.forecast(
        schedule, draws=1, rng=np.random.default_rng(analysis.seed)
    ).mean
    is_close = bool(np.abs(eerie_shares - PUBLISHED_EERIE_SHARES).max() <= 3)
    yield Claim(
        paper=PAPER,
        claim="EERIE's distribution (%)",
        published="/".join(f"{share:.0f}" for share in PUBLISHED_EERIE_SHARES),
        ours="/".join(f"{share:.0f}" for share in eerie_shares[0]),
        reproduces=is_close,
        why="" if is_close else "A share is over 3 points off: few words have letters this common.",
    )
    days = with_shares(analysis.words, needed=1)
    shares = shares_of(days)
    rates = pd.Series(compute_difficulty_rate(shares, shares), days["word"])
    rates["eerie"] = compute_difficulty_rate(eerie_shares, shares)[0]
    rate_of_published = compute_difficulty_rate(PUBLISHED_EERIE_SHARES[None], shares)[0]
    rate_explanation = (
        "The printed formula cannot give the paper's rates. Ours, which fits its PARER and MUMMY, "
        f"gives {rate_of_published:.3f} even on its own EERIE."
    )
    for word, published in (("parer", 0.98), ("mummy", 0.69), ("eerie", 0.359)):
        claim = f"{word.upper()}'s difficulty rate"
        yield _check_numeric_claim(
            claim, published, rates.get(word, np.nan), within=0.02, why=rate_explanation
        )
    level = cluster_by_rate(shares, seed=analysis.seed).classify(eerie_shares)[0] + 1
    explanation = "The level follows from the rate, and from where k-means puts its borders."
    yield _check_numeric_claim("EERIE's level, of five", 3, level, within=0, why=explanation)
    explanation = "28 of 30 labels by the paper's own authors, which are not published."
    yield _make_untestable_claim("Levels match people's labels (%)", "93.33", explanation)


def _make_untestable_claim(claim: str, published: str, explanation: object) -> Claim:
    return Claim(
        paper=PAPER,
        claim=claim,
        published=published,
        ours="",
        reproduces=None,
        why=str(explanation),
    )
