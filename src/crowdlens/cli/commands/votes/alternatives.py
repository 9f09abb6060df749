"""Commands that compare rules, replay seasons and search for a rule."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from crowdlens.cli.app import votes
from crowdlens.cli.display import print_note, print_result
from crowdlens.cli.options import Compute, File, Force, Level, Output, Reading
from crowdlens.cli.show_options import SavedFit, ShowRules
from crowdlens.votes.constants import DEFAULT_REPLAYS

if TYPE_CHECKING:
    from crowdlens.votes.alternatives.changes import Alternative


@Parameter(name="*", group="Other rules")
@dataclass(frozen=True, kw_only=True)
class AlternativeOptions:
    """The rules to try, and how. Each change applies to every --to, or else to the real rule.

    Parameters
    ----------
    to
        A preset or a TOML file to count by. Repeat it for several.
    combine
        Add shares, or add ranks.
    judges_weight
        The judges' part of the total, from 0 to 1.
    save
        The judges choose who leaves from the bottom 2 or 3; 0 for no save.
    safety_net
        Protect this many top scorers from the bottom three; 0 for no net.
    method
        Probabilities over the posterior, or the paper's plug-in means.
    draws
        How many of the posterior's draws to count.
    """

    to: tuple[str, ...] = ()
    combine: Literal["percent", "rank"] | None = None
    judges_weight: float | None = None
    save: int | None = None
    safety_net: int | None = None
    method: Literal["posterior", "published"] = "posterior"
    draws: int = DEFAULT_REPLAYS

    def to_keywords(self) -> dict[str, Any]:
        """Return the keyword arguments shared by ``compare``, ``whatif`` and ``design``."""
        return {"to": self._build_alternatives(), "method": self.method, "draws": self.draws}

    def _build_alternatives(self) -> list[Alternative]:
        from crowdlens.votes.alternatives.changes import Alternative

        changes = (self.combine, self.judges_weight, self.save, self.safety_net)
        has_changes = any(change is not None for change in changes)
        return [Alternative(rules, *changes) for rules in self.to or [None] * has_changes]


_DEFAULT_ALTERNATIVES = AlternativeOptions()


@votes.command(name="compare")
def compare_rules(
    file: File,
    *,
    alternatives: AlternativeOptions = _DEFAULT_ALTERNATIVES,
    fit: SavedFit = None,
    level: Level = 0.9,
    rules: ShowRules = ShowRules(),
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Count every real week again under other rules, and measure how they differ."""
    from crowdlens.votes.alternatives import comparison

    with compute.activate():
        result = comparison.compare(
            file,
            fit=fit,
            level=level,
            **alternatives.to_keywords(),
            **rules.to_keywords(reading, compute),
        )
    print_result(result, output, extra_tables=["pairs"])


@votes.command(name="whatif")
def replay_season(
    file: File,
    *,
    season: str | None = None,
    week: int | None = None,
    contestant: list[str] | None = None,
    alternatives: AlternativeOptions = _DEFAULT_ALTERNATIVES,
    fit: SavedFit = None,
    level: Level = 0.9,
    rules: ShowRules = ShowRules(),
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Play a season, or one week, again under other rules.

    Parameters
    ----------
    season
        The season to play. By default, those of the most controversial contestants.
    week
        Count this week alone, with those who really performed in it.
    contestant
        Whom to report on. Part of a name will do. Repeat it for several.
    """
    from crowdlens.votes.alternatives import counterfactuals

    keywords = alternatives.to_keywords() | rules.to_keywords(reading, compute)
    with compute.activate():
        result = counterfactuals.whatif(
            file, season=season, week=week, contestant=contestant, fit=fit, level=level, **keywords
        )
    print_result(result, output)


@votes.command(name="design")
def design_rule(
    file: File,
    *,
    output_path: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    force: Force = False,
    alternatives: AlternativeOptions = _DEFAULT_ALTERNATIVES,
    fit: SavedFit = None,
    level: Level = 0.9,
    rules: ShowRules = ShowRules(),
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Search for a rule that keeps the judges' and the fans' favourites better than today's.

    Parameters
    ----------
    output_path
        Write the recommended rule, if there is one, as a TOML file for --rules and --to.
    """
    from crowdlens.votes.alternatives import search

    if output_path:
        inputs = [file, fit, rules.rules, rules.evidence, *alternatives.to]
        search.RULE_FORMAT.validate_path(output_path, inputs, force=force)
    with compute.activate():
        result = search.design(
            file,
            fit=fit,
            level=level,
            **alternatives.to_keywords(),
            **rules.to_keywords(reading, compute),
        )
    if output_path and result.recommended:
        result.save(output_path, force=force)
    print_result(result, output)
    if output_path:
        print_note(
            f"Wrote {output_path}." if result.recommended else f"{output_path} was not written."
        )
