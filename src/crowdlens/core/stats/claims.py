"""Comparison of a published figure with the reproduced one."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One row of the reproduction table.

    ``reproduces`` is computed from the measured figure, and is None where the claim cannot be
    tested. ``why`` explains a claim that does not reproduce or cannot be tested.
    """

    paper: str
    claim: str
    published: str
    ours: str
    reproduces: bool | None
    why: str = ""


def create_numeric_claim(
    paper: str, claim: str, published: float, ours: float, *, within: float, why: str = ""
) -> Claim:
    """Return a claim that reproduces if ``abs(ours - published) <= within``."""
    reproduces = bool(abs(ours - published) <= within)
    return Claim(
        paper=paper,
        claim=claim,
        published=f"{published:g}",
        ours=f"{ours:.4g}",
        reproduces=reproduces,
        why="" if reproduces else why,
    )
