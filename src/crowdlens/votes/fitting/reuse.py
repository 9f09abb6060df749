"""Resolution of an analysis's input to a fit: a saved one that matches the data, or a new one."""

from dataclasses import replace
from os import PathLike

import pandas as pd

from crowdlens.core.errors import InputError, check_level
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.votes.constants import Outcome
from crowdlens.votes.contest import Contest, build_contest, read_contest
from crowdlens.votes.fitting.fit import Fit, infer, load_fit
from crowdlens.votes.rules import RulesSource, read_rules
from crowdlens.votes.show import Show, read_show
from crowdlens.votes.show.evidence import merge_evidence, share_options_with_evidence

type FitSource = Fit | str | PathLike[str]
"""A fit, or the file that it was saved in."""

type ShowSource = Source | Show | Contest | Fit


def obtain_fit(
    source: ShowSource,
    *,
    fit: FitSource | None = None,
    rules: RulesSource | None = None,
    evidence: Source | None = None,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Fit:
    """Return ``fit`` after validating it against ``source``, or infer a fit if none is given."""
    check_level(level)
    show = resolve_show(source, fit=fit, rules=rules, evidence=evidence, reading=reading)
    if not isinstance(show, Fit):
        return infer(show, level=level, seed=seed, jobs=jobs)
    return show if show.level == level else replace(show, level=level)


def resolve_show(
    source: ShowSource,
    *,
    fit: FitSource | None,
    rules: RulesSource | None,
    evidence: Source | None,
    reading: ReadOptions,
) -> Fit | Contest:
    """Return the given fit, validated against the data, or else the contest. Run no inference.

    A fit stores its rules and evidence. ``rules`` and ``evidence``, if given, must agree with them.
    """
    if isinstance(source, Fit):
        _validate_evidence(source, evidence, reading)
        _validate_rules(source, rules, "The fit")
        return source
    if fit is None:
        return read_contest(source, rules, evidence=evidence, reading=reading)

    name = "The fit" if isinstance(fit, Fit) else str(fit)
    if not isinstance(fit, Fit):
        fit = load_fit(fit)
    saved = fit.contest
    if isinstance(source, Contest):
        requested = source
    else:
        reading = share_options_with_evidence(reading, source, evidence)
        show = read_show(source, reading=reading)
        requested = build_contest(show, read_rules(rules or saved.rules), evidence, reading)
    ignore_evidence = saved.has_evidence and evidence is None
    if not _are_tables_equal(saved.table, requested.table, ignore_evidence=ignore_evidence):
        raise InputError(
            f"{name} was made from other data than {requested.name}. "
            "Run votes infer -o on it again."
        )
    _validate_rules(fit, requested.rules, name)
    return fit


def get_contest(show: Fit | Contest) -> Contest:
    """Return the contest of a value returned by ``resolve_show``."""
    return show.contest if isinstance(show, Fit) else show


def _validate_evidence(fit: Fit, evidence: Source | None, reading: ReadOptions) -> None:
    """Raise ``InputError`` if ``evidence`` contains an announcement that ``fit`` lacks."""
    show = Show(name=fit.contest.name, frame=fit.contest.table, findings=pd.DataFrame())
    if not merge_evidence(show, evidence, reading)[0].equals(show.frame):
        raise InputError("The fit was made without this evidence. Infer the votes again with it.")


def _validate_rules(fit: Fit, rules: RulesSource | None, name: str) -> None:
    """Raise ``InputError`` if ``rules`` differ from the rules of ``fit`` in any week."""
    if rules is None:
        return
    requested, saved = read_rules(rules), fit.contest.rules
    requested_name = "as they are now" if requested.name == saved.name else requested.name
    for week in fit.contest.weeks:
        if differences := dict(week.resolve_rule(requested)).items() - dict(week.rule).items():
            setting, value = min(differences)
            raise InputError(
                f"{name} was made under the {saved.name} rules, not {requested_name}. {week} had "
                f"{setting} = {getattr(week.rule, setting)!r}, not {value!r}."
            )


def _are_tables_equal(
    saved: pd.DataFrame, requested: pd.DataFrame, *, ignore_evidence: bool
) -> bool:
    """Return whether the tables are equal, except for ``saved``'s evidence if it is ignored."""
    if list(saved) != list(requested) or len(saved) != len(requested):
        return False
    saved, requested = (table.reset_index(drop=True).astype(object) for table in (saved, requested))
    is_equal = (saved == requested) | (saved.isna() & requested.isna())
    if ignore_evidence:
        is_announced = saved["outcome"].isin([Outcome.BOTTOM, Outcome.IMMUNE]) & requested[
            "outcome"
        ].isin([Outcome.SAFE, ""])
        is_equal["outcome"] |= is_announced
    return bool(is_equal.all(axis=None))
