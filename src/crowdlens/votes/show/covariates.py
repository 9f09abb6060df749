"""Contestant covariates: age, partner and any other column that is not a score or outcome."""

import re

import pandas as pd

from crowdlens.core.io.tables import Table, normalize_text
from crowdlens.votes.show.layout import COLUMNS, SHOW_LAYOUT, unify_spellings
from crowdlens.votes.show.log import ShowLog

PARTNER_ALIASES = {"kym herjavec": "kym johnson"}
"""Maps a partner's new name to the former one, where string matching cannot link them."""

_GUEST_SUFFIX = re.compile(r" ?[(/].*")
_NOT_COVARIATE = re.compile(r"unnamed_\d+|index|level_0|row|notes?|comments?|remarks?|source")


def read_covariates(table: Table, contestants: pd.DataFrame, log: ShowLog) -> pd.DataFrame:
    """Return each row's covariates, as floats or as labels with unified spellings."""
    standard = [
        column for column in SHOW_LAYOUT.columns if column in table and column not in COLUMNS
    ]
    unread = [c for c in table.extras if c not in log.used_columns and c not in log.skipped_columns]
    nonempty = [column for column in standard + unread if not table.find_blanks(column).all()]
    log.skipped_columns += filter(_NOT_COVARIATE.fullmatch, nonempty)
    columns = [column for column in nonempty if column not in log.skipped_columns]
    return pd.DataFrame(
        {c: _read_covariate(table, c, contestants, log) for c in columns}, table.index
    )


def _read_covariate(
    table: Table, column: str, contestants: pd.DataFrame, log: ShowLog
) -> pd.Series:
    texts, is_present = table.get_text(column), ~table.find_blanks(column)
    numbers = table.parse_numbers(column, strict=False)
    if numbers.count() > is_present.sum() / 2:
        log.add(contestants[is_present & numbers.isna()], column, "Not a number.", texts)
        return numbers

    labels = texts
    if column == "partner":
        labels = texts.map(lambda text: _GUEST_SUFFIX.sub("", text) or text)
        log.add(
            contestants[labels != texts], column, "A one-week guest is left out.", texts, labels
        )
    keys = labels.map(lambda label: (normalize_text(label) or label) + "+" * label.count("+"))
    canonical = unify_spellings(labels, _resolve_aliases(keys) if column == "partner" else keys)
    log.add(
        contestants[is_present & (canonical != labels)],
        column,
        "Another spelling.",
        labels,
        canonical,
    )
    return canonical.where(is_present)


def _resolve_aliases(names: pd.Series) -> pd.Series:
    """Map a short first name to the unique longer one with that prefix and the same surname."""
    names_by_surname: dict[str, list[str]] = {}
    for name in set(names):
        names_by_surname.setdefault(name.partition(" ")[2], []).append(name)
    names_by_surname.pop("", None)
    aliases = dict(PARTNER_ALIASES)
    for group in names_by_surname.values():
        for name in group if len(group) < 10 else ():
            first_name = name.partition(" ")[0]
            longer = [other for other in group if other != name and other.startswith(first_name)]
            if len(longer) == 1 and len(longer[0]) - len(name) > 2 and len(first_name) > 2:
                aliases[name] = longer[0]
    return names.map(lambda name: aliases.get(name, name))
