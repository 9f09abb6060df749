"""Validation that a show has what its rules require: scores, covariates and season numbers."""

from difflib import get_close_matches

import pandas as pd

from crowdlens.core.errors import InputError, format_suggestion
from crowdlens.core.io.findings import format_list
from crowdlens.votes.constants import PRESETS
from crowdlens.votes.rules import LATEST, Rules
from crowdlens.votes.show import Show
from crowdlens.votes.show.consistency import is_evidence
from crowdlens.votes.show.layout import STANDARD_COVARIATES
from crowdlens.votes.show.seasons import parse_season_label


def validate_compatibility(show: Show, rules: Rules) -> None:
    """Raise ``InputError`` if part of ``show`` or ``rules`` would be ignored or misapplied."""
    if is_evidence(show.frame):
        raise InputError(
            f"{show.name} has only bottom and immune rows. Pass it as --evidence, beside the show."
        )
    _validate_scores(show, rules)
    _validate_covariates(show, rules)
    _validate_years(show, rules)


def _validate_scores(show: Show, rules: Rules) -> None:
    """Raise if a season has no scores, but the rules have judges or a column may hold scores."""
    frame = show.frame
    scored = set(frame["season"][frame["judge_score"].notna()]) if "judge_score" in frame else set()
    candidates = [
        column
        for column in (() if scored else show.covariates)
        if pd.api.types.is_numeric_dtype(frame[column])
        and column not in (*STANDARD_COVARIATES, *rules.prior.covariates)
        and not _is_constant_per_contestant(frame, column)
    ]
    if not (rules.requires_scores or candidates):
        return
    unscored = frame[~frame["season"].isin(scored)]
    for (season, week), contestant_count in unscored.groupby(["season", "week"]).size().items():
        if rules.get_rule(season, week, field=contestant_count).judges_weight > 0:
            raise InputError(
                f"{show.name} has no judge_score{f' in season {season}' * bool(scored)}, but the "
                f"{rules.name} rules have judges. {_describe_remedy(candidates)} For a show "
                "without judges, use --rules x-factor, or a rule file with judges_weight = 0."
            )


def _is_constant_per_contestant(frame: pd.DataFrame, column: str) -> bool:
    """Return whether ``column`` has one value per contestant, repeated over several weeks."""
    values = frame.groupby(["season", "contestant"])[column]
    return bool(values.size().max() > 1 and values.nunique().max() <= 1)


def _describe_remedy(candidates: list[str]) -> str:
    if not candidates:
        return "Enter the scores in a judge_score column."
    total_remedy = f'pass --columns "judge_score={candidates[0]}"'
    if len(candidates) == 1:
        return f"If {candidates[0]} holds the scores, {total_remedy}."
    mapping = ",".join(
        f"judge{number}={name}" for number, name in enumerate(candidates[:9], start=1)
    )
    return (
        f'If {format_list(candidates)} hold marks, pass --columns "{mapping}". '
        f"For a total, {total_remedy}."
    )


def _validate_covariates(show: Show, rules: Rules) -> None:
    """Raise if a listed covariate is absent, or if an effect's covariate is not listed.

    Presets and fitted rules serve many files, so their standard covariates may be absent.
    """
    listed = rules.prior.covariates
    unlisted = [column for column in show.covariates if column not in listed]
    is_reusable = rules.name in PRESETS or rules.fitted is not None
    for name in (name for name in listed if name not in show.covariates):
        if not (is_reusable and name in STANDARD_COVARIATES):
            raise InputError(
                f"The {rules.name} rules list the covariate {name!r}, but {show.name} has no "
                f"column {name!r}.{format_suggestion(name, unlisted)} "
                "Correct covariates in [prior], or add the column."
            )
        for column in get_close_matches(name, unlisted, n=1, cutoff=0.85):
            raise InputError(
                f"{show.name} has no column {name!r}, which the {rules.name} rules use, but has "
                f'{column!r}. If it is meant, pass --columns "{name}={column}". '
                "If not, rename it."
            )
    for effect in rules.prior.effects:
        if (name := effect.partition("=")[0]) not in listed:
            raise InputError(
                f"The {rules.name} rules give an effect for {effect!r}, but {name!r} is not among "
                f"their covariates.{format_suggestion(name, listed)} "
                "Correct it, or list it in [prior]."
            )


def _validate_years(show: Show, rules: Rules) -> None:
    """Raise if a season's label is only a year, and precedes ``rules.last_era_year``."""
    for season in show.frame["season"].unique():
        year, first_year = parse_season_label(season).year, rules.last_era_year
        if year and first_year and year < first_year and rules.get_season_number(season) == LATEST:
            raise InputError(
                f"{show.name}: the season {season!r} is a year, and the {rules.name} rules before "
                f"{first_year} depend on the season's number. Label it like 'Season 11 ({season})'."
            )
