import pandas as pd
import pytest

from crowdlens.wordle.data.results import SHARES, corrections, read_results

EDITED_PUZZLES = {
    "bom_title_row_resorted.csv": set(),
    "data_on_second_sheet.xlsx": set(),
    "first_release.xlsx": set(),
    "fractions.xlsx": {529},
    "merged_header.csv": {529},
    "serial_dates.xlsx": set(),
    "snake_case.csv": {281, 473, 529},
    "title_row_blank_col.csv": set(),
}


@pytest.fixture(scope="module")
def contest_results(real_data):
    return read_results(real_data / "wordle/Problem_C_Data_Wordle.xlsx")


def test_contest_file_errors_are_corrected_and_christmas_is_kept(contest_results):
    days = contest_results.days.set_index("puzzle")
    assert len(days) == 359
    assert list(days["word"][[314, 349, 473, 525]]) == ["trash", "phase", "marsh", "clean"]
    assert list(days["hard_mode"][[239, 500]]) == [9249, 2667]
    assert list(days["reported"][[529, 554]]) == [25569, 15554]
    assert list(days.loc[281, ["try6", "fail"]]) == [9, 1]
    assert list(days.index[days["fail"].isna()]) == [240, 414]


def test_checks_find_contest_file_errors_without_corrections(real_data, monkeypatch):
    monkeypatch.setattr(corrections, "_load_builtin_corrections", tuple)
    findings = read_results(real_data / "wordle/as_saved/first_release.xlsx").findings
    # 349 has another real word, and 240 plausible shares: only a correction can fix them.
    assert set(findings["puzzle"]) == {239, 281, 314, 414, 416, 473, 500, 525, 529, 540, 545}


@pytest.mark.parametrize("name", EDITED_PUZZLES)
def test_resaved_files_differ_only_in_edited_puzzles(real_data, contest_results, name):
    expected = contest_results.days.set_index("date")
    actual = read_results(real_data / "wordle/as_saved" / name).days.set_index("date")
    differing = expected.compare(actual.reindex(expected.index)).index
    assert set(expected["puzzle"][differing]) == EDITED_PUZZLES[name]


def test_the_file_of_counts_alone(real_data, contest_results):
    days = read_results(real_data / "wordle/as_saved/gbk_counts_only.csv").days
    assert list(days["date"]) == list(contest_results.days["date"])
    assert set(
        contest_results.days["puzzle"][days["reported"] != contest_results.days["reported"]]
    ) == {414, 529}


def test_pooling_the_nyt_modes_gives_the_published_percentages(real_data):
    published = read_results(real_data / "wordle/nyt_2023_2024.csv")
    pooled = read_results(real_data / "wordle/nyt_2023_2024_by_mode.csv")
    assert published.findings.empty
    assert pooled.findings.empty
    pd.testing.assert_frame_equal(pooled.days[SHARES], published.days[SHARES], atol=0.00051, rtol=0)
