"""Unusual but valid files, and options that several files share."""

import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import ReadOptions, Upload
from crowdlens.wordle.data.results import SHARES, read_results
from crowdlens.wordle.prediction.counts import forecast_counts
from crowdlens.wordle.prediction.ranking import rank
from crowdlens.wordle.prediction.words import predict


def create_days(reported, **columns):
    dates = pd.date_range("2024-01-01", periods=len(reported))
    return pd.DataFrame({"date": dates, "reported": reported, **columns})


@pytest.mark.parametrize("counts", [([1000] * 6 + [300]) * 6, [1000] * 30 + [5000, 5100]])
def test_weekly_dips_and_late_level_shifts_are_kept(counts):
    assert read_results(create_days(counts)).days["reported"].tolist() == counts


def test_results_keep_their_mode():
    results = read_results(create_days([50] * 9, mode="hard"), mode="hard")
    assert read_results(results).mode == "hard"
    with pytest.raises(InputError, match="read as hard"):
        read_results(results, mode="all")


def test_a_group_without_hard_mode_has_no_share():
    assert (
        forecast_counts(create_days([12, 9] * 20, hard_mode=0)).forecast["hard_share"] == 0
    ).all()


def test_cumulative_shares_raise_and_counts_from_rounded_shares_are_kept():
    with pytest.raises(InputError, match="cumulative"):
        read_results(
            create_days([900], **dict(zip(SHARES, [0, 6, 36, 69, 88, 97, 100], strict=True)))
        )
    rebuilt = dict(zip(SHARES, [0, 60, 300, 330, 200, 100, 20], strict=True))
    assert read_results(create_days([1000], **rebuilt)).days["fail"][0] == pytest.approx(200 / 101)


def test_rank_corrects_excluded_words_and_flags_rare_ones():
    ranking = rank(
        Upload("a.csv", b"Begriff\nmarsh\ncrnae\ncloud\ncandidates\n"),
        exclude_files=[Upload("b.csv", b"puzzle,word\n473,marxh\n")],
        reading=ReadOptions(columns={"word": "Begriff"}),
    )
    assert set(ranking.words["word"]) == {"crnae", "cloud"}
    assert "very rare: crnae" in " ".join(ranking.notes)
    assert ": candidates." in " ".join(ranking.notes)


def test_invalid_schedule_word_error_names_its_row():
    with pytest.raises(InputError, match=r"s\.csv, row 3"):
        predict(schedule=Upload("s.csv", b"date,word\n2025-03-01,crane\n2025-03-02,cr4ne\n"))
