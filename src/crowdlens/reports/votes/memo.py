"""The memo to the producers."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from crowdlens.charts import draw
from crowdlens.charts.votes.drivers import describe_term, format_covariate, label_effects
from crowdlens.charts.wording import (
    capitalize_first,
    format_estimate,
    format_probability,
    join_words,
    negate_estimate,
)
from crowdlens.core.io.findings import format_count
from crowdlens.reports.document import Letter, Point, format_closing
from crowdlens.reports.votes.study import VotesStudy
from crowdlens.votes.alternatives.comparison import select_headline_pair
from crowdlens.votes.alternatives.controversy import FAN_FAVOURITE
from crowdlens.votes.inference.joint import has_converged

MAX_EFFECTS = 3
MIN_PROBABILITY_RANGE = 0.03
"""The memo names no contestant at risk if the range of ``p_eliminated`` is below this."""

MIN_BACKTEST_WEEKS = 5
"""The memo omits a backtest over fewer weeks than this."""


def write_memo(study: VotesStudy) -> Letter:
    """Return the self-contained summary of ``study`` for a non-technical reader."""
    contest = study.fit.contest
    counts = {"season": len(contest.seasons), "week": len(contest.weeks)}
    counts["contestant"] = int(contest.contestant_indices.max()) + 1
    writers = (
        _write_forecast_points,
        _write_design_points,
        _write_comparison_points,
        _write_popularity_points,
        _write_driver_points,
        _write_reliability_points,
    )
    return Letter(
        to="The producers",
        subject=f"{join_words(format_count(count, noun) for noun, count in counts.items())}, "
        f"under the {contest.rules.name} rules",
        opening="We worked out which fan votes fit the show's results. Every vote in this report "
        "is such an estimate, and not a real tally.",
        points=[point for write_points in writers for point in write_points(study)],
        closing=format_closing(study.fit.level),
    )


def _write_forecast_points(study: VotesStudy) -> Iterator[Point]:
    if study.forecast is None:
        return
    probabilities = study.forecast.chances
    probabilities = probabilities[probabilities["season"] == probabilities["season"].iloc[-1]]
    most_at_risk, favourite = (
        probabilities.loc[probabilities[column].idxmax()] for column in ("p_eliminated", "p_win")
    )
    week_text = f"in week {most_at_risk['week']} of season {most_at_risk['season']}"
    elimination_text, win_text = (
        format_probability(most_at_risk["p_eliminated"]),
        format_probability(favourite["p_win"]),
    )
    if study.is_final_pending:
        yield Point(
            f"{favourite['contestant']} is the favourite {week_text}.",
            f"Their chance of winning is {win_text}.",
        )
    elif np.ptp(probabilities["p_eliminated"]) < MIN_PROBABILITY_RANGE:
        yield Point(
            f"Nobody stands out {week_text}.",
            f"The highest chance of leaving is {elimination_text}.",
        )
    else:
        yield Point(
            f"{most_at_risk['contestant']} is most at risk {week_text}.",
            f"Their chance of leaving is {elimination_text}. The favourite to win is "
            f"{favourite['contestant']}, at {win_text}.",
        )


def _write_design_points(study: VotesStudy) -> Iterator[Point]:
    if study.design is None:
        return
    rules = study.design.to_frame("rules")
    current = rules.query("role == 'today'").iloc[0]
    best = rules.query("role in ['recommended', 'best']").iloc[0]
    test_season_count = study.design.split["use"].eq("reporting").sum()
    if study.design.recommended is not None:
        yield Point(
            "We recommend a change of rule.",
            f"{_describe_settings(best)} On {format_count(test_season_count, 'season')} "
            "that played no part in choosing it, "
            f"{_describe_rates(best)}. Under today's rule, those figures are "
            f"{format_estimate(current, 'false_elimination', '.0%')} and "
            f"{format_estimate(current, 'retention', '.0%')}. "
            f"The chance that it is better is {format_probability(best['p_better'])}, "
            "if fans vote as before.",
        )
        return
    lead, reason = (
        "It is too soon to advise on the rule.",
        "There are too few seasons for a fair test",
    )
    if test_season_count:
        lead = "Keep today's rule."
        reason = f"None of the {len(rules):,} rules that we tried is clearly better"
    yield Point(lead, f"{reason}. Under today's rule, {_describe_rates(current)}.")


def _describe_rates(rule: pd.Series) -> str:
    return (
        f"one of the judges' top three leaves in "
        f"{format_estimate(rule, 'false_elimination', '.0%', ' of weeks')}, "
        f"and the fans' top three all stay in {format_estimate(rule, 'retention', '.0%')}"
    )


def _describe_settings(rule: pd.Series) -> str:
    basis = "percentages" if rule["combine"] == "percent" else "ranks"
    text = f"Add up {basis}, giving the judges {rule['judges_weight']:.0%} of the weight"
    if pd.notna(rule["switch_week"]):
        text += f", and {rule['late_weight']:.0%} from week {rule['switch_week']}"
    protections = []
    if rule["safety_net"]:
        protections.append(f"shield the judges' top {rule['safety_net']} scorers from leaving")
    if rule["save"]:
        protections.append(f"let the judges choose among the bottom {rule['save']}")
    return f"{text}. {capitalize_first(join_words(protections))}." if protections else f"{text}."


def _write_comparison_points(study: VotesStudy) -> Iterator[Point]:
    if study.comparison is None:
        return
    pair = select_headline_pair(study.comparison.pairs)
    text = (
        "Adding percentages and adding ranks would send different people home in "
        f"{format_estimate(pair, 'disagreement', '.0%', ' of exits')}."
    )
    if pair["lean_gap_low"] * pair["lean_gap_high"] > 0:
        text += f" {'Percentages' if pair['lean_gap'] > 0 else 'Ranks'} give the fans more say."
    if study.whatif is not None:
        text += _describe_controversial_winner(
            study.comparison.to_frame("controversial"), study.whatif.to_frame()
        )
    verb = "changes" if pair["disagreement_low"] > 0 else "may change"
    verb = verb if pair["disagreement_high"] > 0 else "does not change"
    yield Point(f"The way of counting {verb} who leaves.", text)


def _describe_controversial_winner(cases: pd.DataFrame, summary: pd.DataFrame) -> str:
    """Describe the fan favourite who won and has the lowest ``p_win`` under percent or rank."""
    winners = cases.query(f"kind == {FAN_FAVOURITE!r} and upsets > 1").merge(
        summary.query("real_placement == 1"), on=["season", "contestant"]
    )
    candidates = winners.query("rule in ['percent', 'rank']")
    if candidates.empty:
        return ""
    case = candidates.loc[candidates["p_win"].idxmin()]
    return (
        f" {case['contestant']} won season {case['season']} ahead of "
        f"{format_count(case['upsets'], 'higher scorer')}; counted by {case['rule']}, "
        f"the chance of that win is {format_probability(case['p_win'])}."
    )


def _write_popularity_points(study: VotesStudy) -> Iterator[Point]:
    fit = study.fit
    contestants = fit.to_frame("contestants")
    if contestants.empty:
        return
    favourite = contestants.loc[contestants["fans_low"].idxmax()]
    text = (
        f"The clearest fan favourite is {favourite['contestant']} "
        f"(season {favourite['season']}), with "
        f"{format_estimate(favourite, 'fans', '.1f', ' times an even share of the vote')}."
    )
    if favourite["fans_low"] < 1:
        text = "Nobody is clearly more popular than the average contestant."
    if not np.any(fit.contest.score_z[fit.explained]):
        yield Point("Who the fans backed.", text)
        return
    agreement = fit.to_frame("agreement").iloc[0]
    agreement_text = format_estimate(agreement, "same_favourite", ".0%", " of weeks")
    yield Point(f"Fans and judges have the same favourite in {agreement_text}.", text)


def _write_driver_points(study: VotesStudy) -> Iterator[Point]:
    if study.drivers is None:
        return
    effects = label_effects(study.drivers).query("side != 'survival'")
    # Keep the effects whose two-sided tail probability passes the Bonferroni correction.
    tail_probability = np.minimum(effects["p_positive"], 1 - effects["p_positive"])
    significant = effects[2 * tail_probability * len(effects) <= 1 - study.drivers.level].head(
        MAX_EFFECTS
    )
    if significant.empty:
        covariate_text = join_words(
            map(format_covariate, study.drivers.details["covariate"].unique()), "or"
        )
        text = f"Allowing for the number of comparisons, we found no effect of {covariate_text}."
        yield Point("No trait clearly helps.", f"{text} Small effects may have been missed.")
        return
    sentences = [_describe_effect(row) for _, row in significant.iterrows()]
    yield Point(
        "Some traits go with success.",
        " ".join([*sentences, "Casting is not random, so these need not be causes."]),
    )


def _describe_effect(row: pd.Series) -> str:
    term_text = capitalize_first(describe_term(row))
    is_positive = row["effect"] > 0
    effect = row[["effect", "effect_low", "effect_high"]].astype(float)
    if row["side"] == "fans":
        effect = np.expm1(effect)
    magnitude, direction = (
        effect if is_positive else negate_estimate(effect, "effect"),
        "more" if is_positive else "fewer",
    )
    if row["side"] == "judges":
        points = format_estimate(magnitude, "effect", ".1f", f" {direction} points")
        return f"{term_text} goes with {points} from the judges."
    votes = format_estimate(magnitude, "effect", ".0%", f" {direction} votes")
    return f"{term_text} goes with {votes}, for the same scores."


def _write_reliability_points(study: VotesStudy) -> Iterator[Point]:
    fit, sentences = study.fit, []
    estimates = fit.to_frame().dropna(subset="share")
    if len(estimates):
        margin = 50 * (estimates["share_high"] - estimates["share_low"]).median()
        sentences.append(f"A typical share of the vote is known to within ±{margin:.1f} points.")
    rules = [week.rule for week in fit.contest.weeks]
    if rank_week_count := sum(rule.combine == "rank" and rule.judges_weight > 0 for rule in rules):
        sentences.append(
            f"In the {format_count(rank_week_count, 'week')} counted by rank, the results reveal "
            "only the order of the votes."
        )
    if study.validation is not None:
        sentences.append(f"{draw(study.validation).title}.")
    if study.backtest is not None:
        sentences += _describe_backtest(study.backtest.to_frame().query("weeks == 'all'"))
    if unexplained_count := len(fit.posterior.unexplained):
        sentences.append(
            f"No votes can explain {format_count(unexplained_count, 'week')}: check the rules."
        )
    ess, r_hat = fit.posterior.ess, fit.posterior.r_hat
    if not np.isnan(r_hat).any() and not has_converged(ess, r_hat):
        sentences.append("The calculation did not fully settle, so treat its figures as rough.")
    yield Point("How far to trust this.", " ".join(sentences))


def _describe_backtest(scores: pd.DataFrame) -> Iterator[str]:
    scores = scores.set_index("model")
    joint = scores.loc["joint"]
    baseline_labels = {"judges": "the judges' scores alone", "uniform": "a blind guess"}
    baseline_texts = [
        f"{format_estimate(scores.loc[model], 'top1', '.0%')} for {name}"
        for model, name in baseline_labels.items()
        if model in scores.index
    ]
    if joint["n"] >= MIN_BACKTEST_WEEKS:
        yield (
            f"Over {format_count(joint['n'], 'week')} forecast before the result, "
            "the person we put most at risk left "
            f"{format_estimate(joint, 'top1', '.0%', ' of the time')}, "
            f"against {join_words(baseline_texts)}."
        )
