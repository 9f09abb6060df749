"""Week-by-week comparison of voting rules: ``compare`` and its result."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError, check_level
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.result import Result, TableFactories
from crowdlens.votes.alternatives.changes import (
    ACTUAL,
    DEFAULT_ALTERNATIVES,
    Alternative,
    Alternatives,
    apply_alternatives,
    normalize_alternatives,
)
from crowdlens.votes.alternatives.controversy import FAN_FAVOURITE
from crowdlens.votes.alternatives.popularity import RESCUE_QUANTILE, Popularity, find_low_scorers
from crowdlens.votes.alternatives.recount import Recount, recount_weeks
from crowdlens.votes.constants import DEFAULT_REPLAYS
from crowdlens.votes.fitting.reuse import FitSource, ShowSource, get_contest, resolve_show
from crowdlens.votes.replay.methods import MethodName, create_method
from crowdlens.votes.rules import RulesSource


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Comparison(Result):
    """Rules applied to each observed week with an elimination.

    Tables: ``rules`` and ``pairs`` of them, each also ``_by_era`` and ``_by_field``; ``weeks``;
    the ``popularity`` index; the fan ``rescue``; and ``controversial`` contestants.
    """

    recount: Recount
    pairs: pd.DataFrame
    popularity: Popularity
    level: float

    def get_table_factories(self) -> TableFactories:
        recount, popularity = self.recount, self.popularity
        return {
            "rules": recount.summarize_rules,
            "pairs": lambda: self.pairs,
            "rules_by_era": partial(recount.summarize_rules, "era"),
            "pairs_by_era": partial(recount.summarize_pairs, "era"),
            "rules_by_field": partial(recount.summarize_rules, "field"),
            "pairs_by_field": partial(recount.summarize_pairs, "field"),
            "weeks": recount.summarize_weeks,
            "popularity": popularity.summarize_performances,
            "rescue": lambda: popularity.rescue,
            "controversial": lambda: popularity.controversial,
        }


def compare(
    source: ShowSource,
    *,
    to: Alternatives | None = None,
    method: MethodName = "posterior",
    fit: FitSource | None = None,
    rules: RulesSource | None = None,
    evidence: Source | None = None,
    draws: int = DEFAULT_REPLAYS,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Comparison:
    """Tally every observed week under alternative rules, and measure how the outcomes differ.

    Parameters
    ----------
    to
        The rules to compare with the observed ones: by default percent and rank, each with and
        without a judges' save.
    method
        ``posterior``, or ``published`` for the paper's plug-in means.
    fit
        A fit of the same data, to reuse.
    """
    alternatives = [Alternative(), *(normalize_alternatives(to) or DEFAULT_ALTERNATIVES)]
    check_level(level)
    show = resolve_show(source, fit=fit, rules=rules, evidence=evidence, reading=reading)
    contest = get_contest(show)
    rules_by_name = apply_alternatives(alternatives, contest.rules)
    if len(rules_by_name) < 2:
        raise InputError(f"--to must include a rule other than {ACTUAL}, such as rank or percent.")
    vote_method = create_method(method, show, draws=draws, seed=seed, jobs=jobs)
    if not any(week.elimination_count for week in compress(contest.weeks, vote_method.explained)):
        raise InputError(f"{contest.name} has no exit that votes explain, so none to count again.")

    recount = recount_weeks(vote_method, rules_by_name, level, jobs)
    is_compared = np.isin(contest.week_indices, recount.weeks.index)
    is_low_scorer = is_compared & find_low_scorers(contest, published=method == "published")
    pairs, popularity = recount.summarize_pairs(), Popularity(vote_method, is_low_scorer, level)
    notes = (*_generate_notes(select_headline_pair(pairs), popularity), *vote_method.notes)
    return Comparison(recount=recount, pairs=pairs, popularity=popularity, level=level, notes=notes)


def select_headline_pair(pairs: pd.DataFrame) -> pd.Series:
    """Return the row of ``pairs`` for percent against rank, or the first row if it is absent."""
    percent_and_rank = pairs.query("rule == 'percent' and other == 'rank'")
    return (percent_and_rank if len(percent_and_rank) else pairs).iloc[0]


def _generate_notes(pair: pd.Series, popularity: Popularity) -> Iterator[str]:
    yield (
        "match is the share of real exits that a rule repeats; the votes were inferred from those "
        "exits, so it is in-sample. fan_lean is how much more often it agrees with the votes alone "
        "than with the judges alone."
    )
    if pd.notna(pair.lean_gap):
        fan_leaning_rule, other_rule = (pair.rule, pair.other)[:: 1 if pair.lean_gap >= 0 else -1]
        low, high = sorted(
            np.copysign(100, pair.lean_gap) * np.r_[pair.lean_gap_low, pair.lean_gap_high]
        )
        interval_text = f" ({low:z.0f} to {high:z.0f})" if pd.notna(low) else ""
        yield (
            f"{fan_leaning_rule} and {other_rule} differ on {pair.disagreement:.0%} of exits. "
            "The first leans more to the fans, "
            f"by {100 * abs(pair.lean_gap):.0f} points{interval_text}."
        )
    if pd.notna(threshold := popularity.threshold.mean()):
        yield (
            f"Fan rescue: {RESCUE_QUANTILE:.0%} of the low scorers who left had a popularity "
            f"index under {threshold:z.2f}. That describes the rule, "
            "and is no evidence for the inferred votes."
        )
    cases = popularity.controversial
    if favourites := cases.query(f"kind == {FAN_FAVOURITE!r}")["contestant"].tolist():
        yield f"Most at odds with the judges: {', '.join(favourites[:5])}."
