"""Valid tables round-trip through CSV; corrupted ones give a valid result or ``InputError``."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import Upload
from crowdlens.core.io.tables.cells import normalize_cell
from crowdlens.core.writing import to_csv, to_json
from crowdlens.votes.constants import Outcome
from crowdlens.votes.show import Show, read_show
from crowdlens.votes.show.evidence import read_evidence
from crowdlens.wordle.data.results import SHARES, Results, read_results
from crowdlens.wordle.data.word_lists import WordList, read_word_list
from crowdlens.wordle.data.word_tables import read_schedule
from tests.core.io.tables import samples

SHOW = read_show(samples.create_long_show())
COUNTS = pd.concat([samples.create_results(8).assign(mode=mode) for mode in ("normal", "hard")])
READERS = {
    "results": (samples.create_results(12), read_results),
    "by mode": (COUNTS, read_results),
    "wide": (samples.create_wide_show(), read_show),
    "long": (samples.create_long_show(), read_show),
    "schedule": (samples.create_results(4)[["date", "word"]], read_schedule),
    "words": (samples.create_results(4)[["word"]], read_word_list),
    "evidence": (SHOW.frame[:3].assign(outcome="bottom"), lambda file: read_evidence(file, SHOW)),
}
EDGE_CASE_CELLS = [
    *("", " ", "N/A", "0", "-1", "2", "3", "1e14", "1e999", "0.5", "1,234", "nan", "x", "{", '"'),
    *("winner", "withdrew", "eliminated", "finalist", "safe", "hard", "Eliminated Week 1", "Total"),
    *("2024-01-02", "1/2/24", "9999-01-01", "44926", "1st Place", "week", "date", "²", "王"),
]

names = st.text(st.sampled_from("=+-@' \",;|\\<>#aZé王1") | st.characters(categories=["L"]))
names = (
    names.map(normalize_cell)
    .map(str)
    .filter(lambda name: name and normalize_cell(name).lstrip("'") != "")
)


@given(st.lists(names, min_size=2, max_size=2, unique_by=str.casefold))
def test_names_round_trip_through_csv(pair):
    show = SHOW.frame.replace(dict(zip(["Contestant B", "Contestant C"], pair, strict=True)))
    actual = read_show(samples.create_text_file(to_csv(show))).frame
    expected = show.sort_values(["season", "week", "contestant"], ignore_index=True)
    pd.testing.assert_frame_equal(actual, expected)


@given(st.integers(1, 30), st.dates(*pd.to_datetime(["1990", "2090"]).date), st.integers(0, 99))
def test_results_round_trip_through_csv(days, start, seed):
    frame = samples.create_results(days, start, seed)
    written = to_csv(frame)
    assert to_csv(read_results(samples.create_text_file(written)).to_frame()) == written


def read_or_get_error(read, file):
    """Return the result of ``read(file)``, or the message of its ``InputError``."""
    try:
        return read(file)
    except InputError as error:
        return str(error)


def is_valid(outcome, file):
    """Whether an error message names ``file``, or a result satisfies its invariants."""
    match outcome:
        case str():
            return file.name in outcome
        case Show():
            scores = outcome.frame.get("judge_score", pd.Series([0]))
            is_consistent = (
                set(outcome.frame["outcome"]) <= {"", *Outcome} and not scores.lt(0).any()
            )
            is_consistent &= not outcome.frame.duplicated(["season", "week", "contestant"]).any()
        case Results():
            days = outcome.days
            is_consistent = days["date"].is_monotonic_increasing and days["date"].is_unique
            is_consistent &= days[SHARES].dropna().sum(axis=1).between(96, 104).all()
        case WordList():
            return bool(outcome.entries) and all(entry.token for entry in outcome.entries)
        case (evidence, _):
            return set(evidence["outcome"]) <= {Outcome.BOTTOM, Outcome.IMMUNE}
        case schedule:
            return schedule["date"].notna().all() and schedule["word"].ne("").all()
    tables = [outcome.to_frame(name) for name in outcome.tables]
    return is_consistent and all(len(json.loads(to_json(table))) == len(table) for table in tables)


@pytest.mark.parametrize("kind", READERS)
@given(data=st.data())
def test_corrupted_cells_give_a_valid_result_or_input_error(kind, data):
    frame, read = READERS[kind]
    cells = pd.DataFrame([frame.columns, *frame.astype(str).to_numpy()], dtype=object)
    rows, columns = (st.integers(0, size - 1) for size in cells.shape)
    edits = st.tuples(rows | st.just(slice(1, None)), columns, st.sampled_from(EDGE_CASE_CELLS))
    for row, column, value in data.draw(st.lists(edits, min_size=1, max_size=4)):
        cells.iloc[row, column] = value
    file = samples.create_csv_file(cells[: data.draw(rows) + 2], header=False)
    assert is_valid(read_or_get_error(read, file), file)


@pytest.mark.parametrize("file_format", ["plain", "UTF-16", "xlsx, all text", "xls"])
@given(data=st.data())
def test_corrupted_bytes_give_a_valid_result_or_input_error(file_format, data):
    frame, read = READERS[data.draw(st.sampled_from(["results", "long"]))]
    content = samples.SERIALIZERS[file_format](frame[:4]).content
    start = data.draw(st.integers(0, 999)) * len(content) // 1000
    end = start + data.draw(st.sampled_from([0, 1, 4, 10**6]))
    corrupted = content[:start] + data.draw(st.binary(max_size=4)) + content[end:]
    file = Upload("corrupted", corrupted)
    assert is_valid(read_or_get_error(read, file), file)
