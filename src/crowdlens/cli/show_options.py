"""The options that describe a show, for the ``votes`` commands."""

from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from crowdlens.cli.options import Compute, Reading
from crowdlens.votes.constants import PRESETS

_RULES_HELP = f"{', '.join(PRESETS)}, or a TOML file. The wide layout defaults to dwts."

type SavedFit = Annotated[
    str | None, Parameter(help="A fit of the same data, saved by votes infer -o, to reuse.")
]


@Parameter(name="*", group="The show")
@dataclass(frozen=True, kw_only=True)
class ShowRules:
    """What is known of a show beside its results.

    Parameters
    ----------
    evidence
        A table of announced bottom groups and immunities.
    """

    rules: Annotated[str | None, Parameter(help=_RULES_HELP)] = None
    evidence: str | None = None

    def to_keywords(self, reading: Reading, compute: Compute) -> dict[str, Any]:
        """Return the keyword arguments that every ``votes`` function takes."""
        return {
            "rules": self.rules,
            "evidence": self.evidence,
            "reading": reading.options,
            "seed": compute.seed,
            "jobs": compute.jobs,
        }
