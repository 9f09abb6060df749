"""Timing shared by the benchmarks. Each figure is a ratio to a baseline in the same run."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

DATA_DIRECTORY = Path(
    os.environ.get("CROWDLENS_TEST_DATA", Path(__file__).parents[2] / "shared/data")
)

# A child's peak memory starts from its parent's, so a small process launches it.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class ResourceUsage:
    seconds: float
    megabytes: float


def measure_seconds(function: Callable[[], object], *, repeats: int = 3) -> float:
    """Return the minimum wall-clock time of ``repeats`` calls of ``function``."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def measure_process(
    *arguments: object, repeats: int = 1, env: Mapping[str, str] | None = None
) -> ResourceUsage:
    """Return the time and peak memory of the fastest of ``repeats`` runs of Python."""
    command_line = [sys.executable, "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    runs = []
    for _ in range(repeats):
        output = subprocess.check_output(command_line, env={**os.environ, **(env or {})}, text=True)
        runs.append(ResourceUsage(*map(float, output.split())))
    return min(runs, key=lambda run: run.seconds)


def measure_command(
    *arguments: object, repeats: int = 1, env: Mapping[str, str] | None = None
) -> ResourceUsage:
    """Return the time and peak memory of ``crowdlens ARGUMENTS``."""
    return measure_process("-m", "crowdlens", *arguments, repeats=repeats, env=env)


def print_speedup(
    name: str, elapsed: float, baseline: float, *, target: float, detail: str = ""
) -> None:
    """Print the speedup ``baseline / elapsed``, and whether it reaches ``target``."""
    ratio = baseline / elapsed
    verdict = "met" if ratio >= target else "MISSED"
    print(
        f"{name}: {elapsed:.3g} s against {baseline:.3g} s = {ratio:.3g}x "
        f"(target {target:g}x, {verdict}) {detail}".rstrip()
    )
