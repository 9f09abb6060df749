"""Run time of the ``votes`` commands, relative to the paper's per-draw loop."""

import tempfile
from pathlib import Path

from benchmarks.timing import measure_command, measure_seconds, print_speedup
from benchmarks.votes.paper_loop import DWTS, time_paper_sampler
from crowdlens.votes.contest import read_contest
from crowdlens.votes.inference.joint import Joint


def main() -> None:
    contest, baseline_seconds = read_contest(DWTS), time_paper_sampler()
    with tempfile.TemporaryDirectory() as directory:
        pending_file = Path(directory, "live.csv")
        week = next(w for w in contest.weeks if (w.season, w.number) == ("34", 7))
        contest.truncate_before_outcome(week).table.assign(season="35").to_csv(
            pending_file, index=False
        )
        usage = measure_command("votes", "forecast", pending_file, "--rules", "dwts", repeats=3)
        print_speedup("votes forecast, one season", usage.seconds, baseline_seconds, target=50)

    runs = [
        measure_command("votes", "infer", DWTS, "--format", "csv", "--seed", seed)
        for seed in range(5)
    ]
    runs.sort(key=lambda run: run.seconds)
    detail = f"median of 5 seeds, {runs[0].seconds:.1f} to {runs[-1].seconds:.1f} s"
    peak_megabytes = max(run.megabytes for run in runs)
    print_speedup(
        "votes infer",
        runs[2].seconds,
        baseline_seconds,
        target=30,
        detail=f"{detail}, {peak_megabytes:.0f} MB",
    )
    print_speedup(
        "votes backtest",
        measure_command("votes", "backtest", DWTS).seconds,
        baseline_seconds,
        target=3,
    )

    def time_sampling(jobs: int) -> float:
        sampler, prior = Joint(extensions=0), contest.rules.prior
        return measure_seconds(
            lambda: sampler.sample(contest, prior, draws=2000, seed=0, jobs=jobs), repeats=2
        )

    print_speedup(
        "sampling on two cores against one", time_sampling(2), time_sampling(1), target=1.7
    )


if __name__ == "__main__":
    main()
