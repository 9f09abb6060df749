"""Write the seeded output of every analysis command to a directory, to compare two commits.

python -m benchmarks.seeded_outputs before    # on the old commit
python -m benchmarks.seeded_outputs after     # on the new one
diff -r before after
"""

import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from crowdlens import votes, wordle
from crowdlens.cli import run

RULES = """
combine = "rank"
save = 2
when = [
    {seasons = "1-2", combine = "percent", save = 0, immunity = 1},
    {weeks = 2, carry_over = true},
    {seasons = "2-3", weeks = "4-", timing = "unknown"},
    {seasons = 4, weeks = 3, timing = "last-week"},
]
prior = {covariates = ["age", "industry"]}
"""
SHOW, RESULTS = "show.csv --rules rules.toml", "days.csv"
COMMANDS = [
    f"wordle check {RESULTS}",
    "wordle predict eerie watch --date 2027-03-01",
    f"wordle predict eerie --data {RESULTS} --model clr",
    f"wordle fit {RESULTS} -o fit.json",
    "wordle explain watch --fit fit.json",
    "wordle rank --fit fit.json --games 20 --top 50",
    f"wordle counts {RESULTS}",
    f"wordle backtest {RESULTS} --origins 1",
    f"wordle backtest {RESULTS} --target counts",
    f"wordle attributes {RESULTS}",
    f"wordle levels {RESULTS} --model mean",
    f"wordle report {RESULTS} --fit fit.json --model mean -o wordle.html",
    "votes check show.csv",
    f"votes infer {SHOW} -o fit.nc",
    f"votes infer {SHOW} --model rejection",
    "votes forecast live.csv --rules rules.toml",
    f"votes backtest {SHOW} --table all_rows",
    f"votes validate {SHOW}",
    f"votes sensitivity {SHOW}",
    f"votes sensitivity {SHOW} --model rejection",
    f"votes calibrate {SHOW} -o prior.toml",
    f"votes compare {SHOW} --fit fit.nc",
    f"votes whatif {SHOW} --fit fit.nc --season 2 --to percent",
    f"votes design {SHOW} --fit fit.nc --table rules",
    f"votes drivers {SHOW} --fit fit.nc",
    f"votes report {SHOW} --fit fit.nc -o votes.html",
]


def write_inputs() -> None:
    """Write simulated results, a rule file, a show, and that show with a week to forecast."""
    wordle.simulate_results(70).to_csv(RESULTS, index=False)
    Path("rules.toml").write_text(RULES)
    show = votes.simulate_show(4, 8, rules="rules.toml")
    show.to_csv("show.csv", index=False)
    live = show[(show["season"] < "3") | ((show["season"] == "3") & (show["week"] <= 4))]
    is_pending = (live["season"] == "3") & (live["week"] == 4)
    live.assign(outcome=live["outcome"].mask(is_pending, "")).to_csv("live.csv", index=False)


def main(output_directory: Path) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    with chdir(output_directory):
        write_inputs()
        for index, command in enumerate(COMMANDS):
            arguments = command.split()
            arguments += [] if arguments[1] == "report" else ["--format", "csv"]
            path = Path(f"{index:02}-{arguments[0]}-{arguments[1]}.txt")
            with path.open("w") as file, redirect_stdout(file), redirect_stderr(file):
                status = run(arguments)
            if status:
                sys.exit(f"{command} exited with {status}. See {output_directory / path}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
