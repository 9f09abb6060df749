"""Replaying seasons against plain Python, and the design search against the paper's loop."""

import tempfile
from pathlib import Path

from benchmarks.timing import measure_command, measure_seconds, print_speedup
from benchmarks.votes.paper_loop import DWTS, time_paper_sampler
from crowdlens.votes.alternatives.changes import Alternative
from crowdlens.votes.alternatives.counterfactuals import whatif
from crowdlens.votes.alternatives.search.candidates import build_full_grid
from crowdlens.votes.fitting.fit import Fit, infer
from crowdlens.votes.replay.methods import PosteriorMethod
from tests.votes.alternatives import oracle

DRAWS, ORACLE_DRAWS = 2000, 50


def benchmark_replay(fit: Fit) -> None:
    """Time all 34 seasons under the rank rule on one core. The oracle's time is extrapolated."""
    rules = Alternative("rank").apply_to(fit.contest.rules)
    seasons = [
        PosteriorMethod(fit, DRAWS, 0).create_replay(season) for season in fit.contest.seasons
    ]
    draws = [
        draw
        for season in seasons
        for draw in oracle.build_arguments(season, rules, range(ORACLE_DRAWS))
    ]
    kernel_seconds = measure_seconds(
        lambda: [season.run_season(season.build_plan(rules)) for season in seasons]
    )
    oracle_seconds = (
        measure_seconds(lambda: [oracle.compute_outcome(*draw) for draw in draws])
        * DRAWS
        / ORACLE_DRAWS
    )
    print_speedup("replay", kernel_seconds, oracle_seconds, target=100, detail=f"{DRAWS:,} draws")


def benchmark_design(fit: Fit, fit_path: Path) -> None:
    """Time ``votes design`` from a saved fit."""
    measure_command("votes", "design", DWTS, "--fit", fit_path, "--draws", 40)  # compile
    usage = measure_command("votes", "design", DWTS, "--fit", fit_path, "--draws", 1000)
    detail = f"{len(build_full_grid(fit.contest))} rules, {usage.megabytes:.0f} MB (limit 2,000)"
    print_speedup("design", usage.seconds, time_paper_sampler(), target=6, detail=detail)


def benchmark_whatif(fit: Fit, fit_path: Path) -> None:
    """Time one season under another weight from a fit in memory, against a new process."""
    arguments = ("votes", "whatif", DWTS, "--fit", fit_path, "--season", 27, "--judges-weight", 0.7)
    warm_seconds = measure_seconds(
        lambda: whatif(fit, season=27, to=Alternative(judges_weight=0.7)).to_frame()
    )
    print_speedup(
        "warm what-if", warm_seconds, measure_command(*arguments, repeats=2).seconds, target=10
    )


def main() -> None:
    fit = infer(DWTS)
    with tempfile.TemporaryDirectory() as directory:
        fit.save(fit_path := Path(directory, "fit.nc"))
        benchmark_replay(fit)
        benchmark_whatif(fit, fit_path)
        benchmark_design(fit, fit_path)


if __name__ == "__main__":
    main()
