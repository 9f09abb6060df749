"""The shows that the app holds in memory, and their three sources: files, uploads and a sample."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from secrets import token_hex

import pandas as pd

from crowdlens.core.errors import get_choice
from crowdlens.core.io.reading import ReadOptions, Source, Upload
from crowdlens.core.io.tables import share_read_options
from crowdlens.votes.constants import PRESETS
from crowdlens.votes.contest import Contest, read_contest
from crowdlens.votes.contest.lookup import find_season
from crowdlens.votes.fitting.fit import Fit
from crowdlens.votes.fitting.reuse import FitSource, obtain_fit
from crowdlens.votes.rules import RulesSource, read_rules
from crowdlens.votes.show import read_show
from crowdlens.votes.show.evidence import EVIDENCE_LAYOUT
from crowdlens.votes.show.layout import SHOW_LAYOUT
from crowdlens.votes.simulation import simulate_sample_show

SAMPLE_ID = "sample"


@dataclass(frozen=True, eq=False)
class OpenShow:
    """A contest, the reader's ``notes`` and ``findings``, and its saved ``fit``, if any."""

    contest: Contest
    notes: tuple[str, ...] = ()
    findings: pd.DataFrame = field(default_factory=pd.DataFrame)
    fit: Fit | None = None
    id: str = field(default_factory=lambda: token_hex(6))

    @property
    def is_simulated(self) -> bool:
        return self.id == SAMPLE_ID

    def resolve_season(self, label: str | None) -> str:
        """Return the season that ``label`` names, or the last season if it is None."""
        return find_season(self.contest.seasons, label)


def load_shows(
    sources: Sequence[Source],
    *,
    rules: RulesSource | None,
    evidence: Source | None,
    fit: FitSource | None,
    reading: ReadOptions,
) -> list[OpenShow]:
    """Read ``sources`` as ``infer`` does, and assign them the ids 1, 2 and so on."""
    reading = share_read_options(
        reading, *((source, SHOW_LAYOUT) for source in sources), (evidence, EVIDENCE_LAYOUT)
    )
    shows = []
    for number, source in enumerate(sources, start=1):
        show = read_show(source, reading=reading)
        if fit is None:
            saved_fit = None
            contest = read_contest(show, rules, evidence=evidence, reading=reading)
        else:
            saved_fit = obtain_fit(show, fit=fit, rules=rules, evidence=evidence, reading=reading)
            contest = saved_fit.contest
        shows.append(OpenShow(contest, show.notes, show.findings, saved_fit, id=str(number)))
    return shows


def load_upload(upload: Upload, preset: str | None) -> OpenShow:
    """Read ``upload`` under the rules of ``preset``, and assign it a random id."""
    # ``read_rules`` would open any string but a preset name as a path.
    rules = read_rules(get_choice("rules", preset, {p: p for p in PRESETS})) if preset else None
    show = read_show(upload)
    return OpenShow(read_contest(show, rules), show.notes, show.findings)


def create_sample_show() -> OpenShow:
    """Return the simulated sample under the ``percent`` rules."""
    contest = read_contest(simulate_sample_show(), "percent")
    notes = ("Simulated data, which describe no real show or person.",)
    return OpenShow(Contest("A simulated show", contest.table, contest.rules), notes, id=SAMPLE_ID)
