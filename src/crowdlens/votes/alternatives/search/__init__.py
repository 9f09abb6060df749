"""The search for a better voting rule: ``design`` and its result."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.errors import InputError, check_level, check_range
from crowdlens.core.io.findings import format_count
from crowdlens.core.io.outputs import OutputFormat
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.result import Result, TableFactories
from crowdlens.votes.alternatives.changes import (
    Alternative,
    Alternatives,
    apply_alternatives,
    describe_rule,
    extract_tally_rules,
    normalize_alternatives,
)
from crowdlens.votes.alternatives.search.candidates import (
    PAPER_PROPOSAL,
    build_full_grid,
    build_paper_grid,
)
from crowdlens.votes.alternatives.search.criteria import CRITERIA
from crowdlens.votes.alternatives.search.scoring import compute_rates
from crowdlens.votes.alternatives.search.selection import (
    CURRENT_RULE_INDEX,
    compute_p_better,
    find_pareto_front,
    select_best_rule,
)
from crowdlens.votes.constants import DEFAULT_REPLAYS, MIN_DRAWS
from crowdlens.votes.contest import Contest
from crowdlens.votes.fitting.reuse import FitSource, ShowSource, get_contest, resolve_show
from crowdlens.votes.replay.methods import MethodName, create_method, summarize_estimate
from crowdlens.votes.rules import Rules, RulesSource, read_generated_toml

MAX_DRAWS = 4000
MIN_SEASONS = 4
MIN_P_BETTER = 0.9
"""A rule is recommended if its ``compute_p_better`` on the held-out seasons is at least this."""


def _is_designed_rule(path: Path) -> bool:
    """Whether ``path`` is an unedited rule file with a name that ``create_candidate`` generates."""
    settings = read_generated_toml(path)
    return "format" in settings and settings["name"].startswith(describe_rule(Rules(**settings)))


RULE_FORMAT = OutputFormat(
    description="a rule file from `votes design`", suffixes=(".toml",), recognize=_is_designed_rule
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Design(Result):
    """Rules scored on replayed seasons.

    Tables: the Pareto ``front``, with the rules that have a ``role``; ``rules``, all rules on the
    test seasons; ``choosing``, all rules on the training seasons; and the ``split`` of the seasons.

    Attributes
    ----------
    recommended
        The best rule if its ``compute_p_better`` is at least ``MIN_P_BETTER``, and otherwise None.
    tested
        Whether there were enough seasons to recommend any rule.
    """

    reported: pd.DataFrame
    choosing: pd.DataFrame
    split: pd.DataFrame
    recommended: Rules | None
    tested: bool
    level: float

    def get_table_factories(self) -> TableFactories:
        return {
            "front": self._build_front_table,
            "rules": lambda: self.reported,
            "choosing": lambda: self.choosing,
            "split": lambda: self.split,
        }

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write ``recommended`` as a rule file. Only ``force`` overwrites other kinds of file."""
        if self.recommended is None:
            raise InputError("No rule is clearly better than today's, so there is none to write.")
        RULE_FORMAT.write_file(path, self.recommended.to_toml().encode(), force=force)

    def _build_front_table(self) -> pd.DataFrame:
        rows = self.reported[self.reported["on_front"] | (self.reported["role"] != "")]
        rows = rows.sort_values(["false_elimination", "retention"], ignore_index=True)
        return rows.loc[:, :"p_better"]


def design(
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
) -> Design:
    """Search for a rule that improves on the current one in false elimination and retention.

    The odd-numbered seasons, in order, select the Pareto front and the best rule. The others are
    held out to score them.

    Parameters
    ----------
    to
        Additional rules to score beside the grid.
    method
        ``posterior`` replays whole seasons. ``published`` is the paper's grid of weights, on
        plug-in means, selected and scored on the same seasons.
    fit
        A fit of the same data, to reuse.
    """
    check_range("draws", draws, MIN_DRAWS, MAX_DRAWS)
    user_alternatives = normalize_alternatives(to)
    check_level(level)
    show = resolve_show(source, fit=fit, rules=rules, evidence=evidence, reading=reading)
    contest, published = get_contest(show), method == "published"
    if not any(week.judged and week.elimination_count for week in contest.weeks):
        raise InputError(f"{contest.name} has no week with judges' scores and an exit to weigh.")
    vote_method = create_method(method, show, draws=draws, seed=seed, jobs=jobs)

    reference_roles, reference_rules = zip(
        *_build_reference_rules(contest, user_alternatives), strict=True
    )
    grid = build_paper_grid() if published else build_full_grid(contest)
    seasons = list(dict.fromkeys(week.season for week in contest.weeks if week.elimination_count))
    has_test_set = not published and len(seasons) >= MIN_SEASONS
    train_seasons = seasons[::2] if has_test_set else seasons
    test_seasons = seasons[1::2] if has_test_set else seasons
    score_seasons = partial(
        compute_rates, vote_method, reference_rules=reference_rules, grid=grid, seed=seed, jobs=jobs
    )
    train_rates = score_seasons(train_seasons)
    test_rates = score_seasons(test_seasons) if has_test_set else train_rates

    candidates = [*reference_rules, *grid]
    best_index = select_best_rule(*train_rates, start=len(reference_rules))
    roles = [*reference_roles, *[""] * len(grid)]
    labels = pd.DataFrame({"rule": [candidate.name for candidate in candidates], "role": roles})
    is_adoptable = labels["role"] != "aired"
    labels["on_front"] = False
    labels.loc[is_adoptable, "on_front"] = find_pareto_front(train_rates[0][is_adoptable])
    grid_index = labels.index[len(reference_rules) :]
    settings = pd.DataFrame(map(_extract_settings, grid), index=grid_index).convert_dtypes()
    choosing, reported = (
        labels.assign(**_summarize_criteria(*split_rates, level)).join(settings)
        for split_rates in (train_rates, test_rates)
    )
    tested = has_test_set or published
    is_recommended = tested and reported["p_better"][best_index] >= MIN_P_BETTER
    for table in (choosing, reported):
        table.loc[best_index, "role"] = "recommended" if is_recommended else "best"
    use = np.where(np.isin(seasons, train_seasons), "choosing", "reporting")
    scope_note = _format_scope_note(len(candidates), train_seasons, test_seasons)
    verdict_notes = _generate_verdict_notes(
        reported, best_index, is_recommended=is_recommended, tested=tested
    )
    return Design(
        reported=reported,
        choosing=choosing,
        split=pd.DataFrame({"season": seasons, "use": use if has_test_set else "both"}),
        recommended=_add_show_settings(candidates[best_index], contest) if is_recommended else None,
        tested=tested,
        level=level,
        notes=(*verdict_notes, scope_note, *vote_method.notes),
    )


def _build_reference_rules(
    contest: Contest, user_alternatives: list[Alternative]
) -> list[tuple[str, Rules]]:
    """Return ``(role, rules)`` for the current, the observed, the paper's and the user's rules.

    The current rule is the latest season's, applied to every season.
    """
    observed_rules, last_week = (
        contest.rules,
        [week for week in contest.weeks if week.elimination_count][-1],
    )
    current_rules = extract_tally_rules(observed_rules, contest.seasons[-1])
    first_week_rule = current_rules.get_rule(
        last_week.season, 1, field=max(week.contestant_count for week in contest.weeks)
    )
    current_rules = current_rules.model_copy(update={"name": describe_rule(first_week_rule)})
    alternatives_by_role = {
        "today": Alternative(current_rules),
        "aired": Alternative(),
        "paper": Alternative(PAPER_PROPOSAL),
    }
    reference_rules = [
        (role, alternative.apply_to(observed_rules))
        for role, alternative in alternatives_by_role.items()
    ]
    for name, rules in apply_alternatives(user_alternatives, observed_rules).items():
        reference_rules.append(("yours", rules.model_copy(update={"name": name})))
    return reference_rules


def _summarize_criteria(rates: Floats, draws: Floats, level: float) -> dict[str, Floats]:
    columns: dict[str, Floats] = {}
    for index, name in enumerate(CRITERIA):
        columns |= summarize_estimate(name, draws[..., index], level)
        columns[name] = rates[:, index]
    return columns | {"p_better": compute_p_better(draws)}


def _extract_settings(rules: Rules) -> dict[str, object]:
    late_phase = rules.when[0] if rules.when else None
    return rules.model_dump(include={"combine", "judges_weight", "save", "safety_net"}) | {
        "switch_week": late_phase and int(str(late_phase.weeks).rstrip("-")),
        "late_weight": late_phase and late_phase.judges_weight,
    }


def _add_show_settings(rules: Rules, contest: Contest) -> Rules:
    """Return ``rules`` with the show's ``finalists``, ``qualify``, ``prior`` and ``fitted``."""
    observed_rules, last_rule = contest.rules, contest.weeks[-1].rule
    settings = last_rule.model_dump(include={"finalists", "qualify"}, exclude_defaults=True)
    settings |= {
        name: getattr(observed_rules, name)
        for name in observed_rules.model_fields_set & {"prior", "fitted"}
    }
    return rules.model_copy(update=settings)


def _generate_verdict_notes(
    table: pd.DataFrame, best_index: int, *, is_recommended: bool, tested: bool
) -> Iterator[str]:
    best, current = table.iloc[best_index], table.iloc[CURRENT_RULE_INDEX]
    if is_recommended:
        yield f"Recommended: {best['rule']}."
    elif tested:
        yield f"No rule is clearly better than today's. The best tried is {best['rule']}."
    else:
        yield (
            f"No rule is recommended: testing one on other seasons needs {MIN_SEASONS} seasons. "
            f"The best tried is {best['rule']}."
        )
    probability_text = f" It beats today's with probability {best['p_better']:.2f}."
    yield (
        f"Under it a top-three scorer leaves in {best['false_elimination']:.1%} of weeks and the "
        f"fans' top three all stay in {best['retention']:.1%}, against "
        f"{current['false_elimination']:.1%} and {current['retention']:.1%} under today's rule "
        f"({current['rule']}).{probability_text * pd.notna(best['retention_low'])}"
    )


def _format_scope_note(rule_count: int, train_seasons: list[str], test_seasons: list[str]) -> str:
    prefix = f"{format_count(rule_count, 'rule')} were tried. The front was chosen on "
    if train_seasons == test_seasons:
        season_text = format_count(len(train_seasons), "season")
        return f"{prefix}the {season_text} that scored it: figures are in-sample."
    train_count, test_count = len(train_seasons), len(test_seasons)
    return f"{prefix}{train_count} seasons, and the figures come from the other {test_count}."
