"""The report on a show's fan votes."""

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.reports.document import Report
from crowdlens.reports.votes.memo import write_memo
from crowdlens.reports.votes.sections import write_sections
from crowdlens.reports.votes.study import run_votes_study
from crowdlens.votes.fitting.reuse import FitSource, obtain_fit
from crowdlens.votes.rules import RulesSource
from crowdlens.votes.show import Show, read_show
from crowdlens.votes.show.evidence import share_options_with_evidence


def votes_report(
    source: Source | Show,
    *,
    fit: FitSource | None = None,
    rules: RulesSource | None = None,
    evidence: Source | None = None,
    simulated: bool = False,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Report:
    """Return a report with a memo to the producers, and the sections that support it.

    Parameters
    ----------
    source
        A show in the wide or the long layout. Sections that it cannot support are omitted.
    fit
        A fit of the same data, to reuse.
    rules, evidence
        As in ``infer``.
    simulated
        Label the page and every figure as based on simulated data.
    """
    reading = share_options_with_evidence(reading, source, evidence)
    show = read_show(source, reading=reading)
    fitted = obtain_fit(
        show,
        fit=fit,
        rules=rules,
        evidence=evidence,
        level=level,
        seed=seed,
        jobs=jobs,
        reading=reading,
    )
    if not fitted.posterior.models_popularity:
        raise InputError(f"A report needs a fit of the joint model, not of {fitted.model}.")
    study = run_votes_study(show, fitted, seed=seed, jobs=jobs)
    return Report(
        title="What the results say of the fan vote",
        source=show.name,
        letter=write_memo(study),
        sections=write_sections(study),
        simulated=simulated,
        omitted=study.omissions.notes,
        inputs=(source, fit, rules, evidence),
    )
