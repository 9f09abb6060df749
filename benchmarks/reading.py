"""Reading scales linearly with the table, and a file above a limit is rejected quickly."""

import io
import tempfile
import tracemalloc
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import openpyxl

from benchmarks import timing
from crowdlens.core.io import limits
from crowdlens.core.io.reading import Upload
from crowdlens.core.writing import to_csv
from crowdlens.votes.show import layout, read_show
from crowdlens.wordle.data.results import read_results
from tests.core.io.tables import samples

CONTESTANTS = [f"Contestant {letter}" for letter in "ABCDEFGHIJKL"]
MAX_SECONDS, MAX_MEGABYTES = 5, 1000
MAX_GROWTH_RATIO = 12
"""For a tenfold input, with a margin for lists and hash tables, which grow in steps."""
HEADER = "season,week,contestant,judge_score,outcome"


def main() -> None:
    days = [samples.create_results(size) for size in (365, 3650)]
    wide = [
        samples.create_csv_file(samples.create_wide_show(seasons, CONTESTANTS))
        for seasons in (34, 340)
    ]
    measure_growth("days, CSV", read_results, *map(samples.create_csv_file, days))
    measure_growth(
        "days, xlsx", read_results, *(samples.create_workbook_file({"A": table}) for table in days)
    )
    measure_growth("seasons, wide", read_show, *wide)
    measure_growth(
        "seasons, long",
        read_show,
        *(samples.create_text_file(to_csv(read_show(f).frame)) for f in wide),
    )
    with tempfile.TemporaryDirectory() as directory:
        for limit, content in generate_oversized_files():
            file = Path(directory, "table")
            file.write_bytes(content.encode() if isinstance(content, str) else content)
            measure_rejection(limit, file)


def measure_growth(
    name: str, read: Callable[[Upload], object], base: Upload, tenfold: Upload
) -> None:
    """Print how time and peak memory grow when the table is ten times as long."""
    small, large = (timing.measure_seconds(partial(read, file)) for file in (base, tenfold))
    peaks = []
    for file in (base, tenfold):
        tracemalloc.start()
        read(file)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    ratios = large / small, peaks[1] / peaks[0]
    verdict = "met" if max(ratios) <= MAX_GROWTH_RATIO else "MISSED"
    print(
        f"10x the {name}: {ratios[0]:.1f}x the time ({small:.3f} s, then {large:.3f} s), "
        f"{ratios[1]:.1f}x the memory (at most {MAX_GROWTH_RATIO}x, {verdict})"
    )


def measure_rejection(limit: str, file: Path) -> None:
    """Print the time and memory that a command takes to reject ``file`` for exceeding ``limit``."""
    script = (
        "import contextlib, io, sys; from crowdlens.cli import run\n"
        "with contextlib.redirect_stderr(io.StringIO()) as stderr:\n"
        "    status = run(['votes', 'check', sys.argv[1]])\n"
        "assert status == 2 and 'limit' in stderr.getvalue()"
    )
    usage = timing.measure_process("-c", script, file)
    is_met = usage.seconds < MAX_SECONDS and usage.megabytes < MAX_MEGABYTES
    print(
        f"Past the limit of {limit}: refused in {usage.seconds:.1f} s and {usage.megabytes:.0f} MB "
        f"(target {MAX_SECONDS} s and {MAX_MEGABYTES} MB, {'met' if is_met else 'MISSED'})"
    )


def generate_oversized_files() -> Iterator[tuple[str, str | bytes]]:
    """Yield a file that exceeds each limit, and approaches others where that costs more."""
    row_indices = range(limits.MAX_ROWS)
    yield "bytes", "a" * (limits.MAX_BYTES + 1)
    yield "lines", HEADER + "\n" * limits.MAX_LINES * 9
    yield "rows", HEADER + "\n1,1,Contestant A,10,safe" * limits.MAX_ROWS * 7
    yield "a line's length", HEADER + "\n" + "10," * 6_000_000
    yield "columns", HEADER + ("\n" + "10," * 100_000) * 60
    yield "cells", HEADER + ",x" * 55 + ("\n" + "10," * 59 + "10") * limits.MAX_ROWS
    yield "seasons", HEADER + "".join(f"\n{n},1,A,10,safe" for n in row_indices)
    yield (
        "weeks",
        HEADER + "".join(f"\n1,{1 + n % (layout.MAX_WEEKS + 1)},A,9,safe" for n in row_indices),
    )
    yield "contestants", HEADER + "".join(f"\n1,1,Couple {n},10,safe" for n in row_indices)

    archive_buffer = io.BytesIO()
    with zipfile.ZipFile(archive_buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(limits.MAX_UNPACKED_BYTES + 1))
    yield "unpacked bytes", archive_buffer.getvalue()

    workbook, workbook_buffer = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append(HEADER.split(","))
    workbook.active["BZ1000000"] = "stray"
    workbook.save(workbook_buffer)
    yield "a sheet's area", workbook_buffer.getvalue()


if __name__ == "__main__":
    main()
