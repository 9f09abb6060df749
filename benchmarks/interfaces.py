"""Every command, its Python function and its web route, on small, real and tenfold inputs.

    python -m benchmarks.interfaces [--size small real large] [--only TEXT ...]
                                    [--through command python web cold]

The small and large inputs are simulated, and nothing was tuned on them. Times are in seconds, and
also as multiples of importing numba, pandas and scipy.stats in the same run. ``cold`` is the
command with empty caches.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx

from benchmarks.timing import (
    DATA_DIRECTORY,
    measure_command,
    measure_process,
    measure_seconds,
    print_speedup,
)
from benchmarks.votes.paper_loop import DWTS
from crowdlens import reports, votes, wordle
from crowdlens.votes.contest import read_contest
from crowdlens.web import create_app, serving

SIZES = {"small": (120, 2), "real": None, "large": (3650, 340)}
"""Days of Wordle and seasons of a show."""

WORKBOOK = DATA_DIRECTORY / "wordle/Problem_C_Data_Wordle.xlsx"
INTERFACES = ("command", "python", "web", "cold")


@dataclass(frozen=True)
class Case:
    arguments: tuple[object, ...]
    function: Callable[[], object]
    route: Callable[[httpx.Client], httpx.Response] | None = None

    @property
    def name(self) -> str:
        return " ".join(map(str, self.arguments[: 1 + (self.arguments[0] in ("wordle", "votes"))]))


def create_wordle_cases(days: Path, directory: Path) -> Iterator[Case]:
    word_list = wordle.read_results(days).days["word"].dropna().unique().tolist()[:3000]
    (words := directory / "words.txt").write_text("\n".join(word_list))
    yield Case(("wordle", "check", days), partial(wordle.read_results, days))
    yield Case(
        ("wordle", "predict", "eerie"),
        partial(wordle.predict, "eerie"),
        lambda client: client.get("/api/wordle/predict?word=eerie"),
    )
    yield Case(
        ("wordle", "explain", "watch"),
        partial(wordle.explain, "watch"),
        lambda client: client.get("/api/wordle/explain?word=watch"),
    )
    yield Case(
        ("wordle", "rank", words),
        partial(wordle.rank, words),
        lambda client: client.post("/api/wordle/rank", json={"words": word_list}),
    )
    yield Case(("wordle", "fit", days, "-o", directory / "fit.json"), partial(wordle.fit, days))
    yield Case(("wordle", "counts", days), partial(wordle.forecast_counts, days))
    yield Case(("wordle", "attributes", days), partial(wordle.analyse_attributes, days))
    yield Case(("wordle", "levels", days), partial(wordle.compare_levels, days))
    yield Case(("wordle", "backtest", days), partial(wordle.backtest, days))
    report_path = directory / "wordle.html"
    yield Case(
        ("wordle", "report", days, "-o", report_path),
        lambda: reports.wordle_report(days).save(report_path),
    )


def create_votes_cases(show: Path, rules: str, directory: Path) -> Iterator[Case]:
    contest, live, fit = read_contest(show, rules), directory / "live.csv", directory / "fit.nc"
    contest.truncate_before_outcome(contest.weeks[-4]).table.to_csv(live, index=False)
    season, rules_option = contest.seasons[-1], f"--rules={rules}"
    show_urls: dict[Path, str] = {}

    def get_show_url(client: httpx.Client, file: Path) -> str:
        """Return the URL of the show in ``file``, uploading it on first use."""
        if file not in show_urls:
            upload = client.post(f"/api/shows?rules={rules}", content=file.read_bytes())
            show_urls[file] = f"/api/shows/{upload.raise_for_status().json()['id']}"
        return show_urls[file]

    yield Case(("votes", "check", show), partial(votes.read_show, show))
    yield Case(
        ("votes", "infer", show, rules_option, "-o", fit),
        partial(votes.infer, show, rules=rules),
        lambda client: client.get(f"{get_show_url(client, show)}/infer"),
    )
    yield Case(
        ("votes", "forecast", live, rules_option),
        partial(votes.forecast, live, rules=rules),
        lambda client: client.post(f"{get_show_url(client, live)}/forecast", json={}),
    )
    alternative = votes.Alternative(judges_weight=0.7)
    yield Case(
        ("votes", "whatif", show, "--fit", fit, "--season", int(season), "--judges-weight", 0.7),
        partial(votes.whatif, show, fit=fit, season=season, to=alternative),
        lambda client: client.get(
            f"{get_show_url(client, show)}/whatif?season={season}&judges_weight=0.7"
        ),
    )
    fit_consumers = {
        "compare": votes.compare,
        "design": votes.design,
        "drivers": votes.find_drivers,
    }
    for name, function in fit_consumers.items():
        yield Case(("votes", name, show, "--fit", fit), partial(function, show, fit=fit))
    fit_producers = [votes.backtest, votes.sensitivity, votes.calibrate]
    for function in fit_producers + ([] if show == DWTS else [votes.validate]):
        yield Case(
            ("votes", function.__name__, show, rules_option), partial(function, show, rules=rules)
        )
    report_path = directory / "votes.html"
    yield Case(
        ("votes", "report", show, "--fit", fit, "-o", report_path),
        lambda: reports.votes_report(show, fit=fit).save(report_path),
    )


def create_fixed_cases(directory: Path) -> Iterator[Case]:
    """Yield the cases of the commands that take no input file."""
    yield Case(("votes", "template"), votes.template)
    yield Case(("demo", "-o", directory / "demo"), partial(reports.demo, directory / "demo"))
    yield Case(
        ("reproduce", "--dwts", DWTS, "--wordle", WORKBOOK),
        partial(reports.reproduce, dwts=DWTS, wordle=WORKBOOK),
    )


def prepare_inputs(size: str, directory: Path) -> tuple[Path, Path, str]:
    if (simulated := SIZES[size]) is None:
        return WORKBOOK, DWTS, "dwts"
    days, show = directory / "days.csv", directory / "show.csv"
    wordle.simulate_results(simulated[0], seed=11).to_csv(days, index=False)
    votes.simulate_show(simulated[1], 12, seed=11).to_csv(show, index=False)
    return days, show, "percent"


def measure_cases(size: str, only: list[str], interfaces: list[str], import_seconds: float) -> None:
    with (
        tempfile.TemporaryDirectory() as name,
        serving(create_app([])) as url,
        httpx.Client(base_url=url, timeout=None, trust_env=False) as client,
    ):
        directory = Path(name)
        days, show, rules = prepare_inputs(size, directory)
        cases = [*create_wordle_cases(days, directory), *create_votes_cases(show, rules, directory)]
        for case in cases + ([*create_fixed_cases(directory)] if size == "real" else []):
            if not only or any(text in case.name for text in only):
                cells = [
                    _measure_case(case, interface, client, import_seconds)
                    for interface in interfaces
                ]
                print(f"| `{case.name}` | {size} | {' | '.join(cells)} |", flush=True)


def _measure_case(case: Case, interface: str, client: httpx.Client, import_seconds: float) -> str:
    if interface == "python":
        return f"{measure_seconds(case.function, repeats=1):.2f}"
    if interface == "web":
        route = case.route
        return (
            f"{measure_seconds(lambda: route(client).raise_for_status(), repeats=1):.2f}"
            if route
            else ""
        )
    with tempfile.TemporaryDirectory() as cache:
        empty_cache_env = {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache}
        usage = measure_command(
            *case.arguments, env=empty_cache_env if interface == "cold" else None
        )
    return f"{usage.seconds:.1f} ({usage.seconds / import_seconds:.1f}x, {usage.megabytes:.0f} MB)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--only", nargs="+", default=[], help="`--fit` jobs need `infer` too")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES[:3])
    options = parser.parse_args()

    import_seconds = measure_process("-c", "import numba, pandas, scipy.stats", repeats=3).seconds
    print_speedup(
        "--help, against imports",
        measure_command("--help", repeats=5).seconds,
        import_seconds,
        target=2.5,
    )
    columns = ["job", "input", *options.through]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for size in options.size:
        measure_cases(size, options.only, options.through, import_seconds)


if __name__ == "__main__":
    main()
