"""Summation of marks, dances and bonuses into one score, and validation of stated totals."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np
import pandas as pd

from crowdlens.core.errors import InputError
from crowdlens.core.io.tables import Table
from crowdlens.core.io.tables.headers import normalize_header
from crowdlens.votes.show.scores.cells import CONFIRMATION, Points, read_points
from crowdlens.votes.show.scores.columns import (
    MAX_MARK,
    TOTAL_ROLES,
    PointsColumn,
    Role,
    is_public_points,
)
from crowdlens.votes.show.scores.outliers import validate_scale

_TOLERANCE = 0.051
"""A total may be rounded to one decimal."""

_DENOMINATOR = 72
"""A bonus shared among judges is truncated to four decimals: three times 8.3333 means 25."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoreSheet:
    """The columns of points that make up one score for each row of ``table``.

    Attributes
    ----------
    rows
        Indexed like ``table``: ``season``; ``group``, equal for rows that the same panel judged;
        and ``has_exit``, whether the contestant may have exited before a later dance.
    zero_is_blank
        Whether an unconfirmed 0 stands for no score, as in the wide layout.
    """

    table: Table
    columns: Mapping[str, PointsColumn]
    rows: pd.DataFrame
    zero_is_blank: bool = False

    def compute_scores(self) -> pd.DataFrame:
        """Return ``judge_score``, ``maximum``, ``confirmed`` and ``raw_score`` for each row.

        ``raw_score`` is the sum before truncated fractions are restored.
        """
        self._validate_scales()
        subtotals = self._subtotals
        score = subtotals.iloc[:, -1].mask(self._is_imputed, self._stated_total)
        self._validate_stated_totals(subtotals)
        if (score < 0).any():
            raise self.table.create_error(
                score.lt(0).idxmax(), "the penalty is more than the score."
            )
        parts = self._select_columns(Role.MARK, Role.GUEST_MARK) or self._primary_totals
        truncation = (self._points[parts] - self._cells["points"][parts]).sum(axis=1)
        return pd.DataFrame(
            {
                "judge_score": score.round(6),
                "maximum": self._cells["maximum"][self._primary_totals].max(axis=1),
                "confirmed": self._cells["confirmed"].any(axis=1),
                "raw_score": (score - truncation).round(6),
            }
        )

    @cached_property
    def unused_columns(self) -> list[str]:
        """The total columns that measure something else, such as jury plus televote."""
        unused = []
        for column in self._select_columns(*TOTAL_ROLES):
            marks = self._points[self._select_columns(Role.MARK, Role.GUEST_MARK)]
            stated = self._points[column].dropna()
            is_mean = (stated - marks.mean(axis=1)[stated.index]).abs().le(_TOLERANCE).all()
            is_optional = column not in self._primary_totals or self._includes_public(column)
            disagrees = _matches_any_subtotal(stated, self._subtotals).mean() < 0.5
            if (is_mean and marks.shape[1] > 1) or (is_optional and disagrees):
                unused.append(column)
        return unused

    def _select_columns(self, *roles: Role, dance: int | None = None) -> list[str]:
        return [
            column
            for role in roles
            for column, classified in self.columns.items()
            if classified.role is role and dance in (None, classified.dance)
        ]

    @cached_property
    def _cells(self) -> dict[str, pd.DataFrame]:
        """Each field of ``Points``, with a column for each of ``columns``."""
        cells = np.array([read_points(self.table, column) for column in self.columns], float)
        fields = zip(Points._fields, cells.T, strict=True)
        frames = {
            name: pd.DataFrame(data, self.table.index, list(self.columns)) for name, data in fields
        }
        return frames | {"confirmed": frames["confirmed"].astype(bool)}

    @cached_property
    def _points(self) -> pd.DataFrame:
        points = self._cells["points"]
        for column in self._select_columns(
            *TOTAL_ROLES, Role.MARK, Role.GUEST_MARK, Role.DANCE_TOTAL
        ):
            if (points[column] < 0).any():
                row = points[column].lt(0).idxmax()
                raise self.table.create_error(row, f"{points[column][row]:g} is negative.", column)
        if self.zero_is_blank:
            points = points.mask(points.eq(0) & ~self._cells["confirmed"])
        fractions = (points * _DENOMINATOR).round() / _DENOMINATOR
        return fractions.where((fractions - points).abs() < 1e-4, points)

    def _sum_points(self, *roles: Role, dance: int | None = None) -> pd.Series:
        if columns := self._select_columns(*roles, dance=dance):
            return self._points[columns].sum(axis=1, min_count=1)
        return pd.Series(np.nan, self.table.index)

    @cached_property
    def _primary_totals(self) -> list[str]:
        """The total column most likely to be the judges' score, as a list of length 0 or 1.

        If one total equals another plus ``_additions``, the latter total is selected.
        """
        totals = self._select_columns(*TOTAL_ROLES)
        has_additions = self._additions != 0 if len(totals) > 1 else None
        for base, total in permutations(totals, 2):
            differences = (self._points[total] - self._points[base] - self._additions)[
                has_additions
            ]
            if differences.abs().le(_TOLERANCE).mean() >= 0.5:
                return [base]
        candidates = [c for c in totals if self.columns[c].role is self.columns[totals[0]].role]
        if "judge_score" not in candidates and len({self.table.cells[c] for c in candidates}) > 1:
            first, second = (self.table.headers[column] for column in candidates[:2])
            raise InputError(
                f"{self.table.name}: both {first!r} and {second!r} could hold the judges' score. "
                "Delete one or, if they are two dances, give them the headers dance1 and dance2."
            )
        return totals[:1]

    @cached_property
    def _stated_total(self) -> pd.Series:
        return self._points[self._primary_totals].sum(axis=1, min_count=1)

    def _includes_public(self, column: str) -> bool:
        """Return whether a total not attributed to the judges may include the public's points."""
        table, total = self.table, self._points[column]
        if (
            self.columns[column].role is Role.JUDGES_TOTAL
            or normalize_header(table.headers[column]) == "score"
        ):
            return False
        public = [
            other
            for other, text in table.headers.items()
            if is_public_points(normalize_header(text))
        ]
        return any(not (table.parse_numbers(other, strict=False) > total).any() for other in public)

    @cached_property
    def _subtotals(self) -> pd.DataFrame:
        """Each partial sum that a stated total may equal. The last column is the full score."""
        panel = self._sum_points(Role.MARK, dance=1)
        guests = self._sum_points(Role.GUEST_MARK, dance=1).fillna(0)
        first_dance = self._compute_dance_score(1)
        bonus, later_dances = self._bonus, self._additions - guests - self._bonus
        needs_total = first_dance.isna() & self._stated_total.notna()
        self._validate_total_as_base(needs_total, guests != 0)
        first_dance = first_dance.fillna(self._stated_total + guests)
        sums = [panel, first_dance - guests, first_dance, first_dance + bonus]
        return pd.concat(
            [*sums, first_dance + later_dances, first_dance + later_dances + bonus], axis=1
        )

    @cached_property
    def _bonus(self) -> pd.Series:
        return self._sum_points(Role.BONUS).fillna(0) - self._sum_points(Role.PENALTY).abs().fillna(
            0
        )

    @cached_property
    def _additions(self) -> pd.Series:
        """The guest marks, later dances and bonuses added to the panel's first-dance marks."""
        later_dances = sum(
            self._compute_dance_score(dance).fillna(0) for dance in self._later_dances
        )
        return self._sum_points(Role.GUEST_MARK, dance=1).fillna(0) + later_dances + self._bonus

    @cached_property
    def _later_dances(self) -> list[int]:
        dances = (self.columns[c].dance for c in self._select_columns(Role.MARK, Role.DANCE_TOTAL))
        return sorted(set(dances) - {1})

    def _compute_dance_score(self, dance: int) -> pd.Series:
        """Return one dance's marks with any guest's, or else its total."""
        panel, total = (
            self._sum_points(Role.MARK, dance=dance),
            self._sum_points(Role.DANCE_TOTAL, dance=dance),
        )
        guests = self._sum_points(Role.GUEST_MARK, dance=dance).fillna(0)
        for column in self._select_columns(Role.DANCE_TOTAL, dance=dance):
            self._validate_total(column, pd.concat([panel, panel + guests], axis=1))
        return panel.fillna(total) + guests

    def _validate_total_as_base(self, needs_total: pd.Series, has_guest: pd.Series) -> None:
        """Reject a total without marks if it is ambiguous which other points it includes."""
        for column in self._primary_totals if needs_total.any() else ():
            header, has_marks = self.table.headers[column], bool(self._select_columns(Role.MARK))
            is_whole = self._cells["maximum"][column].notna() | ("total" in header.casefold())
            is_ambiguous = has_guest & is_whole
            if has_marks or self.columns[column].role is Role.GRAND_TOTAL:
                is_ambiguous = self._additions != 0
            cause = "it may already include this row's other points. If so, delete those."
            if self._includes_public(column):
                is_ambiguous = needs_total
                cause = "it may include the public's points. If so, add a judge_score column."
            if (needs_total & is_ambiguous).any():
                remedy = "enter the marks" if has_marks else "put plain numbers under judge_score"
                row = (needs_total & is_ambiguous).idxmax()
                raise self.table.create_error(row, f"{cause} If not, {remedy}.", column)

    @cached_property
    def _is_imputed(self) -> pd.Series:
        """Whether each row has a missing mark that its total implies.

        Any other missing component raises ``InputError``.
        """
        group, is_given = self.rows["group"], self._points.notna()
        scored, is_expected = (
            is_given.any(axis=1),
            ~is_given & is_given.groupby(group).transform("any"),
        )
        is_supplied = (self._stated_total - self._subtotals.iloc[:, -1]).between(
            _TOLERANCE, MAX_MARK
        )
        is_imputed = pd.Series(False, self.table.index)
        zero = "0" + CONFIRMATION * self.zero_is_blank
        for column in self._select_columns(Role.MARK, Role.GUEST_MARK):
            role, dance = self.columns[column]
            is_judged = is_given[self._select_columns(Role.MARK, dance=dance) or list(self.columns)]
            missing = is_expected[column] & is_judged.any(axis=1)
            is_imputed |= missing & is_supplied
            if (missing & ~is_supplied).any():
                judge = "guest judge" if role is Role.GUEST_MARK else "judge"
                cause = f"the mark is missing, although this {judge} scored others that week."
                remedy = f"Enter it, or write {zero} if it counted as nothing."
                raise self.table.create_error(
                    (missing & ~is_supplied).idxmax(), f"{cause} {remedy}", column
                )
        for dance in self._later_dances:
            given = self._compute_dance_score(dance).notna()
            expected = given[scored].groupby(group).transform("mean") >= 0.5
            if (missing := expected & ~given[scored] & ~self.rows["has_exit"][scored]).any():
                raise self.table.create_error(
                    missing.idxmax(),
                    "the score is missing, although most others have one for this dance. "
                    f"Enter it, or write {zero} if they did not dance it.",
                    self._select_columns(Role.DANCE_TOTAL, Role.MARK, dance=dance)[0],
                )
        return is_imputed

    def _validate_stated_totals(self, subtotals: pd.DataFrame) -> None:
        for column in self._select_columns(*TOTAL_ROLES):
            if column not in self.unused_columns:
                self._validate_total(column, subtotals[~self._is_imputed])
        orphaned = self._points.fillna(0).ne(0).any(axis=1) & subtotals.iloc[:, -1].isna()
        if orphaned.any():
            cause = "it has extra points, but no score to add them to. Enter the score."
            raise self.table.create_error(orphaned.idxmax(), cause)

    def _validate_total(self, column: str, subtotals: pd.DataFrame) -> None:
        stated = self._points[column][subtotals.iloc[:, -1].dropna().index].dropna()
        for row in stated.index[~_matches_any_subtotal(stated, subtotals)]:
            raise self.table.create_error(
                row,
                f"the total is {stated[row]:g}, but its parts add up to "
                f"{subtotals.loc[row].iloc[-1]:g}. Correct the total or a mark.",
                column,
            )

    def _validate_scales(self) -> None:
        """Compare each mark with all of that week's marks, and each total with its own column."""
        totals = [*self._primary_totals, *self._select_columns(Role.DANCE_TOTAL)]
        for columns in filter(
            None, [self._select_columns(Role.MARK, Role.GUEST_MARK), *zip(totals)]
        ):
            points = self._points[list(columns)].to_numpy()
            row_indices, column_indices = np.nonzero(~np.isnan(points))
            scores = self.rows.iloc[row_indices].assign(
                row=self.table.index[row_indices],
                points=points[row_indices, column_indices],
                confirmed=self._cells["confirmed"][list(columns)].to_numpy()[
                    row_indices, column_indices
                ],
                column=np.array(columns)[column_indices],
            )
            validate_scale(self.table, scores.reset_index(drop=True))


def _matches_any_subtotal(stated: pd.Series, subtotals: pd.DataFrame) -> pd.Series:
    differences = np.abs(subtotals.loc[stated.index].to_numpy() - stated.to_numpy()[:, None])
    return pd.Series((differences <= _TOLERANCE).any(axis=1), stated.index)
