"""Alternative rules, applied over a show's observed rules so that only the overrides differ."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import ValidationError

from crowdlens.core.errors import InputError, describe_validation_error
from crowdlens.votes.constants import PRESETS
from crowdlens.votes.rules import Rule, Rules, RulesSource, When, read_rules

ACTUAL = "actual"
"""The label of the observed rules."""

SCHEDULE_SETTINGS = frozenset({"carry_over", "timing", "qualify", "finalists", "bottom_trust"})
"""The settings that an alternative inherits from the observed rules, unless its file sets them."""

TALLY_SETTINGS = frozenset(Rule.model_fields) - SCHEDULE_SETTINGS
"""The settings that determine how a week is tallied."""

_OVERRIDE_FIELDS = ("combine", "judges_weight", "save", "safety_net")


@dataclass(frozen=True)
class Alternative:
    """A preset, a rule file or (by default) the observed rules, with optional overrides.

    A preset or a file in ``rules`` replaces every tally setting. Carry-over and the timing of
    eliminations keep their observed values, unless the file sets them. Each other field that is not
    None overrides that setting in every week.

    >>> Alternative("rank", save=2).label, Alternative(judges_weight=0.7).label
    ('rank + save', 'actual + judges 70%')
    """

    rules: RulesSource | None = None
    combine: Literal["percent", "rank"] | None = None
    judges_weight: float | None = None
    save: int | None = None
    safety_net: int | None = None

    @property
    def label(self) -> str:
        """The name of this rule in tables."""
        return " + ".join(
            [self._base.name if self._base else ACTUAL, *_format_settings(self._overrides)]
        )

    def apply_to(self, observed_rules: Rules) -> Rules:
        """Return ``observed_rules`` with this alternative appended as ``When`` blocks."""
        blocks = list(observed_rules.when)
        if base := self._base:
            is_other_preset = base.name != observed_rules.name and base in map(read_rules, PRESETS)
            base = extract_tally_rules(base, "latest") if is_other_preset else base
            setting_names = TALLY_SETTINGS | (base.model_fields_set & Rule.model_fields.keys())
            blocks += [When(**base.model_dump(include=set(setting_names))), *base.when]
        try:
            blocks.append(When(**self._overrides))
        except ValidationError as error:
            raise InputError(describe_validation_error(error)) from error
        return observed_rules.model_copy(update={"name": self.label, "when": tuple(blocks)})

    @cached_property
    def _base(self) -> Rules | None:
        return None if self.rules in (None, ACTUAL) else read_rules(self.rules)

    @property
    def _overrides(self) -> dict[str, Any]:
        return {
            name: value for name in _OVERRIDE_FIELDS if (value := getattr(self, name)) is not None
        }


type Alternatives = Alternative | RulesSource | Sequence[Alternative | RulesSource]
"""One alternative or rule source, or a sequence of them."""

DEFAULT_ALTERNATIVES = (
    Alternative(),
    Alternative("percent"),
    Alternative("rank"),
    Alternative("percent", save=2),
    Alternative("rank", save=2),
)
"""The alternatives that are evaluated if none is requested."""


def normalize_alternatives(requested: Alternatives | None) -> list[Alternative]:
    """Return ``requested`` as a list. Raise ``InputError`` on an invalid rule, before any fit."""
    if requested is None:
        return []
    items = (
        requested
        if isinstance(requested, Sequence) and not isinstance(requested, str)
        else [requested]
    )
    alternatives = [item if isinstance(item, Alternative) else Alternative(item) for item in items]
    apply_alternatives(alternatives, Rules())
    return alternatives


def apply_alternatives(
    alternatives: Iterable[Alternative], observed_rules: Rules
) -> dict[str, Rules]:
    """Apply each alternative to ``observed_rules``, and return the results by label.

    Duplicates are dropped. Different rules with the same label get a numeric suffix.
    """
    rules_by_name: dict[str, Rules] = {}
    name_counts: Counter[str] = Counter()
    for rules in (alternative.apply_to(observed_rules) for alternative in alternatives):
        if rules not in rules_by_name.values():
            name_counts[rules.name] += 1
            rules_by_name[
                rules.name + f" ({name_counts[rules.name]})" * (name_counts[rules.name] > 1)
            ] = rules
    return rules_by_name


def extract_tally_rules(rules: Rules, season: str) -> Rules:
    """Return the tally settings of ``rules`` in ``season``, as rules that apply to every season."""
    blocks = [
        When(
            **when.model_dump(
                include={*TALLY_SETTINGS, "weeks", "field", "final"}, exclude_unset=True
            )
        )
        for when in rules.when
        if when.model_fields_set & TALLY_SETTINGS
        and When(seasons=when.seasons).matches(rules.get_season_number(season), 1, 1, False)
    ]
    return Rules(
        name=rules.name, when=tuple(blocks), **rules.model_dump(include=set(TALLY_SETTINGS))
    )


def describe_rule(rule: Rule) -> str:
    """Return a label of ``rule.combine`` and each tally setting that is not at its default.

    >>> describe_rule(Rule(combine="rank", judges_weight=0.4, save=2))
    'rank + judges 40% + save'
    """
    non_default = rule.model_dump(include=set(TALLY_SETTINGS), exclude_defaults=True)
    return " + ".join(_format_settings({"combine": rule.combine} | non_default))


def _format_settings(settings: dict[str, Any]) -> list[str]:
    formatters = {
        "combine": str,
        "judges_weight": lambda weight: f"judges {100 * weight:.4g}%",
        "tied_scores": lambda method: f"{method} ties",
        "tie_break": lambda winner: f"ties to the {winner}",
        "save": lambda size: {0: "no save", 2: "save"}.get(size, f"save of {size}"),
        "safety_net": lambda top: {0: "no net", 3: "net"}.get(top, f"net for top {top}"),
    }
    return [
        formatters[name](value) if name in formatters else f"{name.replace('_', ' ')} {value}"
        for name, value in settings.items()
    ]
