"""Sensitivity of the inferred shares to the model's assumptions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.result import Result, TableFactories
from crowdlens.votes.contest import KEYS, Contest, read_contest
from crowdlens.votes.fitting.fit import infer
from crowdlens.votes.inference import ModelSpec, build_sampler
from crowdlens.votes.inference.protocol import HasVariants, Variant, VoteModel
from crowdlens.votes.rules import RulesSource
from crowdlens.votes.show import Show


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Sensitivity(Result):
    """Tables: ``changes`` from the default, for each variant; and every variant's ``shares``."""

    shares: pd.DataFrame

    def get_table_factories(self) -> TableFactories:
        return {"changes": self._tabulate_changes, "shares": lambda: self.shares}

    def _tabulate_changes(self) -> pd.DataFrame:
        default = self.shares[self.shares["variant"] == "default"].drop(columns="variant")
        paired = self.shares.merge(default, on=KEYS, suffixes=("", "_default")).dropna()
        return pd.DataFrame(
            {"variant": name, **_summarize_change(rows)}
            for name, rows in paired.groupby("variant", sort=False)
        )


def sensitivity(
    source: Source | Show | Contest,
    *,
    rules: RulesSource | None = None,
    model: ModelSpec = "joint",
    evidence: Source | None = None,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Sensitivity:
    """Infer the shares again under other assumptions.

    The prior's width is scaled by 0.5 and by 2. ``rejection`` uses the paper's variants instead:
    lambda at 10 and 500, a flat prior, and scores perturbed by up to 20%.
    """
    sampler = build_sampler(model)
    contest = read_contest(source, rules, evidence=evidence, reading=reading)
    tables = []
    variants = (
        sampler.list_variants(contest, seed=seed)
        if isinstance(sampler, HasVariants)
        else _vary_prior(sampler, contest)
    )
    for name, variant, variant_model in variants:
        shares = infer(variant, model=variant_model, level=level, seed=seed, jobs=jobs).to_frame()
        tables.append(shares[[*KEYS, "share", "share_low", "share_high"]].assign(variant=name))
    note = (
        "Changes are in percentage points of the vote. same_favourite is the share of weeks in "
        "which the same contestant leads, and width is that of the intervals against the default's."
    )
    return Sensitivity(shares=pd.concat(tables, ignore_index=True), notes=(note,))


def _vary_prior(model: VoteModel, contest: Contest) -> Iterator[Variant]:
    prior = contest.prior
    for name, factor in (("default", 1), ("narrower prior", 0.5), ("wider prior", 2)):
        rules = contest.rules.model_copy(
            update={"prior": prior.rescale_popularity(factor), "fitted": None}
        )
        yield name, replace(contest, rules=rules), model


def _summarize_change(rows: pd.DataFrame) -> dict[str, float]:
    weeks = rows.groupby(["season", "week"], sort=False)[["share", "share_default"]]
    change, leaders = 100 * (rows["share"] - rows["share_default"]).abs(), weeks.idxmax()
    width = (rows["share_high"] - rows["share_low"]).sum()
    return {
        "weeks": weeks.ngroups,
        "mean_change": change.mean(),
        "max_change": change.max(),
        "rank_correlation": weeks.corr("spearman")["share"].iloc[1::2].mean(),
        "same_favourite": (leaders["share"] == leaders["share_default"]).mean(),
        "width": width / (rows["share_high_default"] - rows["share_low_default"]).sum(),
    }
