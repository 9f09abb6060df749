"""Warm request latency against cold command time, and correctness under concurrent clients."""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from benchmarks.timing import DATA_DIRECTORY, measure_command, print_speedup
from crowdlens.votes.fitting.fit import infer
from crowdlens.web import create_app, serving

SHOW = DATA_DIRECTORY / "votes/2026_MCM_Problem_C_Data.csv"
WORDS = ("eerie", "watch", "mummy", "train", "cloud", "foyer", "jazzy", "plant", "swill", "about")
CLIENT_COUNT = 20


def measure_median_latency(
    client: httpx.Client, path: str, queries: list[dict[str, object]]
) -> float:
    """Return the median latency of ``queries`` after the first. Each must miss the cache."""
    times = []
    for query in queries:
        start = time.perf_counter()
        client.get(path, params=query).raise_for_status()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def check_concurrency(client: httpx.Client, serial_client: httpx.Client) -> None:
    """Compare concurrent responses with those of a second server that is queried serially."""
    paths = [f"/api/wordle/predict?mode=hard&word={predict_usage}" for predict_usage in WORDS]
    paths += [f"/api/shows/1/whatif?season={n}&judges_weight=0.7" for n in range(1, 31)]
    with ThreadPoolExecutor(CLIENT_COUNT) as pool:
        responses = list(pool.map(client.get, paths))
    error_count = sum(response.status_code != 200 for response in responses)
    mismatch_count = sum(
        response.json() != serial_client.get(path).json()
        for response, path in zip(responses, paths, strict=True)
    )
    print(f"{CLIENT_COUNT} clients, {len(paths)} requests: ", end="")
    print(f"{error_count} errors, {mismatch_count} mismatches")


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        fit, fit_path = infer(SHOW), Path(directory, "fit.nc")
        fit.save(fit_path)
        predict_usage = measure_command("wordle", "predict", "eerie", repeats=3)
        whatif_arguments = ("votes", "whatif", SHOW, "--season", 27, "--judges-weight", 0.7)
        refit_usage, reuse_usage = (
            measure_command(*whatif_arguments),
            measure_command(*whatif_arguments, "--fit", fit_path, repeats=3),
        )

    with (
        serving(create_app([SHOW], fit=fit)) as url,
        serving(create_app([SHOW], fit=fit)) as serial_url,
        httpx.Client(base_url=url, timeout=120, trust_env=False) as client,
        httpx.Client(base_url=serial_url, timeout=120, trust_env=False) as serial_client,
    ):
        for each_client in (client, serial_client):
            for path in ("/static/app.js", "/api/wordle/explain?word=first"):
                each_client.get(path).raise_for_status()
        predict_seconds = measure_median_latency(
            client, "/parts/forecast", [{"word": predict_usage} for predict_usage in WORDS]
        )
        weights = [{"season": 27, "judges_weight": n / 20} for n in range(1, 20)]
        whatif_seconds = measure_median_latency(client, "/parts/shows/1/odds", weights)
        print_speedup(
            "Word forecast, with its chart", predict_seconds, predict_usage.seconds, target=10
        )
        print_speedup("Moved slider", whatif_seconds, refit_usage.seconds, target=10)
        print_speedup(
            "Moved slider, against a saved fit", whatif_seconds, reuse_usage.seconds, target=10
        )
        check_concurrency(client, serial_client)


if __name__ == "__main__":
    main()
