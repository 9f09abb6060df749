"""Constructors of this paper's rows in the reproduction table."""

from functools import partial

from crowdlens.core.stats.claims import Claim, create_numeric_claim

PAPER = "dwts-votes"

check_numeric_claim = partial(create_numeric_claim, PAPER)


def check_text_claim(claim: str, published: str, ours: str, holds: bool | None, why: str) -> Claim:
    """Return a claim that is not a single number. ``holds`` is None if it is not testable."""
    return Claim(
        paper=PAPER,
        claim=claim,
        published=published,
        ours=ours,
        reproduces=None if holds is None else bool(holds),
        why="" if holds else why,
    )
