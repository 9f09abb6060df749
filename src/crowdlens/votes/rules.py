"""A show's rules as data: presets, users' TOML files, and the rule in force in a given week."""

import re
import sys
import tomllib
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from crowdlens.core.errors import InputError, describe_validation_error, format_suggestion
from crowdlens.core.io.outputs import read_prefix
from crowdlens.core.io.reading import Upload
from crowdlens.votes.constants import PRESETS
from crowdlens.votes.priors import Prior, StrictModel
from crowdlens.votes.show.seasons import MIN_YEAR, parse_season_label
from crowdlens.votes.tally import RULE_DTYPE, TIED_SCORES, RuleRecord

FORMAT = 1
MAX_BYTES = 1_000_000
LATEST = sys.maxsize
"""The season number of a label without one. It matches only the open-ended last era."""

UNPROTECTED = {"save": 0, "safety_net": 0, "immunity": 0}
"""The settings under which the totals alone determine eliminations, as in a final."""


class Rule(StrictModel):
    """How one week is decided. See docs/rules.md for each setting."""

    combine: Literal["percent", "rank"] = Field(alias="combine", default="percent")
    judges_weight: float = Field(alias="judges_weight", default=0.5, ge=0, le=1)
    tied_scores: Literal["min", "average", "max", "dense"] = Field(
        alias="tied_scores", default="min"
    )
    tie_break: Literal["votes", "judges"] = Field(alias="tie_break", default="votes")
    save: Literal[0, 2, 3] = Field(alias="save", default=0)
    safety_net: int = Field(alias="safety_net", default=0, ge=0, le=100)
    immunity: int = Field(alias="immunity", default=0, ge=0, le=100)
    carry_over: bool = Field(alias="carry_over", default=False)
    timing: Literal["this-week", "last-week", "unknown"] = Field(
        alias="timing", default="this-week"
    )
    qualify: int = Field(alias="qualify", default=0, ge=0)
    finalists: int = Field(alias="finalists", default=3, ge=2)
    bottom_trust: float = Field(alias="bottom_trust", default=1.0, gt=0, le=1)

    @property
    def record(self) -> RuleRecord:
        """This rule as a ``RULE_DTYPE`` record, for the compiled tally."""
        encoded = {
            "by_rank": self.combine == "rank",
            "ties_to_judges": self.tie_break == "judges",
            "tied_scores": TIED_SCORES.index(self.tied_scores),
        }
        settings = vars(self) | encoded
        return np.array(
            [tuple(settings[name] for name in RULE_DTYPE.names or ())], dtype=RULE_DTYPE
        )[0]

    def exclude_judges(self) -> Rule:
        """Return this rule for an unscored week: ``judges_weight`` is 0, and ``save`` is kept."""
        return self.model_copy(update=UNPROTECTED | {"judges_weight": 0.0, "save": self.save})


def get_default_elimination_count(rule: Rule, contestant_count: int) -> int:
    """Return the elimination count of a pending week: all who do not qualify, or else one."""
    return max(contestant_count - rule.qualify, 0) if rule.qualify else min(1, contestant_count - 1)


@cache
def _parse_ranges(text: str) -> tuple[range, ...]:
    """Parse a list of inclusive ranges, such as "1, 3-27" or "28-"."""
    ranges = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d+)\s*(?:(-)\s*(\d*)\s*)?", part)
        if match:
            last = int(match[3] or LATEST) if match[2] else int(match[1])
            ranges.append(range(int(match[1]), last + 1))
        if not match or ranges[-1].stop <= ranges[-1].start:
            raise ValueError('write numbers and ranges, such as "1, 3-27" or "28-"')
    return tuple(ranges)


def _format_ranges(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


type NumberRanges = Annotated[
    str, BeforeValidator(_format_ranges), AfterValidator(lambda text: _parse_ranges(text) and text)
]


class When(Rule):
    """Settings that override earlier ones in the weeks that match every condition given."""

    seasons: NumberRanges | None = Field(alias="seasons", default=None)
    weeks: NumberRanges | None = Field(alias="weeks", default=None)
    field: NumberRanges | None = Field(alias="field", default=None)
    final: bool | None = Field(alias="final", default=None)

    def matches(self, season: int, week: int, contestant_count: int, is_final: bool) -> bool:
        """Return whether every condition holds. ``season`` and ``week`` are numbers."""
        conditions = ((self.seasons, season), (self.weeks, week), (self.field, contestant_count))
        return self.final in (None, is_final) and all(
            text is None or any(number in numbers for numbers in _parse_ranges(text))
            for text, number in conditions
        )


class Rules(Rule):
    """A whole rule file: the default rule, its ``when`` overrides, and the show's priors."""

    format: int = Field(alias="format", default=FORMAT, ge=1, le=FORMAT)
    name: str = Field(alias="name", default="rules")
    when: tuple[When, ...] = Field(alias="when", default=())
    prior: Prior = Field(alias="prior", default=Prior())
    fitted: Prior | None = Field(alias="fitted", default=None)
    last_era_year: int | None = Field(alias="last_era_year", default=None, ge=MIN_YEAR)

    @property
    def requires_scores(self) -> bool:
        """Whether the file states that the show has judges, by giving them a weight."""
        return "judges_weight" in self.model_fields_set and self.judges_weight > 0

    def get_season_number(self, label: str) -> int:
        """Return the number that ``seasons`` conditions test, or ``LATEST`` if there is none.

        That is the number in ``label``, or its year if the conditions are written in years.
        """
        number, year = parse_season_label(label)
        if number is not None:
            return number
        starts = (
            numbers.start
            for when in self.when
            if when.seasons
            for numbers in _parse_ranges(when.seasons)
        )
        return year if year and any(start >= MIN_YEAR for start in starts) else LATEST

    def get_rule(self, season: str, week: int, *, field: int, final: bool = False) -> Rule:
        """Return the rule in force in a week with ``field`` contestants.

        A ``final`` has this week's timing and the ``UNPROTECTED`` settings.
        """
        number = self.get_season_number(season)
        settings = {name: getattr(self, name) for name in Rule.model_fields}
        for when in self.when:
            if when.matches(number, week, field, final):
                settings |= {n: getattr(when, n) for n in when.model_fields_set & settings.keys()}
        if final:
            settings |= UNPROTECTED | {"timing": "this-week"}
        return Rule(**settings)

    def is_training_season(self, season: str, lineup_hash: str) -> bool:
        """Return whether ``fitted`` was trained on this season, by number, label or line-up."""
        if self.fitted is None:
            return False
        training_keys = map(_get_season_key, self.fitted.seasons)
        return lineup_hash in self.fitted.casts or _get_season_key(season) in training_keys

    def to_toml(self) -> str:
        """Return a rule file that reads back as these rules."""
        import tomli_w

        settings = self.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        return tomli_w.dumps(
            {"format": FORMAT, "name": self.name, "combine": self.combine} | settings
        )


type RulesSource = str | PathLike[str] | Upload | Rules
"""A preset's name, a TOML file, or rules already read."""


def read_rules(source: RulesSource) -> Rules:
    """Read a preset by name, or a TOML file.

    >>> read_rules("dwts").get_rule("29", 5, field=12).save
    2
    """
    if isinstance(source, Rules):
        return source
    if isinstance(source, Upload):
        return _validate_nonempty(parse_rules(source.content, source.name), source.name)
    if isinstance(source, str) and source.casefold() in PRESETS:
        return _read_preset(source.casefold())
    try:
        with Path(source).open("rb") as file:
            rules = parse_rules(file.read(MAX_BYTES + 1), str(source))
        return _validate_nonempty(rules, str(source))
    except OSError as error:
        raise InputError(
            f"{source} is neither a preset nor a rule file ({error.strerror})."
            f"{format_suggestion(str(source), PRESETS)} The presets are {', '.join(PRESETS)}."
        ) from error


def read_generated_toml(path: Path) -> dict[str, Any]:
    """Return the settings of a file that crowdlens wrote, or ``{}`` for any other TOML file.

    Comments and manual formatting do not survive parsing and serialising again.
    """
    import tomli_w

    text = read_prefix(path, MAX_BYTES).decode().replace("\r\n", "\n")
    settings = tomllib.loads(text)
    return settings if tomli_w.dumps(settings) == text else {}


@cache
def _read_preset(name: str) -> Rules:
    file = PRESETS[name]
    parts = (file, file.parent / "fitted" / file.name)
    return parse_rules(b"\n".join(part.read_bytes() for part in parts if part.is_file()), name)


def _validate_nonempty(rules: Rules, name: str) -> Rules:
    if rules.model_fields_set <= {"format", "name", "fitted"}:
        content = "only a [fitted] table" if rules.fitted else "no settings"
        raise InputError(
            f'{name} has {content}, so it states no rule. Start it with combine = "percent" or '
            f'combine = "rank", or name a preset: {", ".join(PRESETS)}.'
        )
    return rules


def parse_rules(content: bytes, name: str) -> Rules:
    """Return the rules in the TOML ``content`` of the file ``name``, even if it states none."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{name}: a rule file may hold at most {MAX_BYTES:,} bytes.")
    try:
        settings = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML in UTF-8: {error}.") from error
    if isinstance(version := settings.get("format"), int) and version > FORMAT:
        raise InputError(f"{name} has rule format {version}. Upgrade crowdlens to read it.")
    try:
        return Rules.model_validate({"name": Path(name).stem} | settings, by_name=False)
    except ValidationError as error:
        fields = Rules.model_fields | When.model_fields | Prior.model_fields
        known_keys = {field.alias or key for key, field in fields.items()}
        raise InputError(f"{name}: {describe_validation_error(error, known_keys)}") from error


def _get_season_key(season: str) -> str | int:
    """Return a key that is equal for labels of one season, such as "34" and "Season 34"."""
    number, year = parse_season_label(season)
    return number or year or season.casefold()
