import pytest

from crowdlens.core.stats.claims import Claim
from crowdlens.reports.reproduction import Reproduction
from crowdlens.votes.simulation import simulate_show


@pytest.fixture
def run_reproduce(cli, tmp_path):
    """Run the command with both files named, so that nothing is downloaded."""

    def run_command(*options, dwts=tmp_path / "absent.csv"):
        return cli("reproduce", "--dwts", dwts, "--wordle", tmp_path / "absent.xlsx", *options)

    return run_command


def test_dwts_claims_have_the_expected_verdicts(run_reproduce, real_data):
    file = real_data / "votes/2026_MCM_Problem_C_Data.csv"
    claims = run_reproduce("--paper", "dwts-votes", "--format", "csv", dwts=file).frame
    assert list(claims) == ["paper", "claim", "published", "ours", "reproduces", "why"]
    assert claims["why"].isna().tolist() == (claims["reproduces"] == "yes").tolist()
    verdicts = claims.set_index("claim")["reproduces"]
    assert verdicts.index.is_unique
    assert set(verdicts.filter(regex="fan share|long layout|Bobby Bones|percent rule")) == {"yes"}
    assert verdicts["Phased with safety net: false eliminations (%)"] == "no"
    assert verdicts["Eliminations explained under a flat prior (%)"] == "no"


def test_the_summary_counts_each_verdict():
    claims = [
        Claim(paper=paper, claim="", published="", ours="", reproduces=verdict)
        for paper, verdict in (("b", True), ("b", None), ("a", False), ("b", True))
    ]
    summary = Reproduction(claims=tuple(claims)).to_frame("summary")
    assert summary.to_numpy().tolist() == [["b", 3, 2, 0, 1], ["a", 1, 0, 1, 0]]


def test_a_file_other_than_the_contest_file_is_rejected(run_reproduce, tmp_path):
    simulate_show(2, 5).to_csv(tmp_path / "show.csv", index=False)
    result = run_reproduce("--paper", "dwts-votes", dwts=tmp_path / "show.csv")
    assert result.status == 2
    assert "not the contest file" in result.stderr


def test_an_unknown_paper_gets_a_suggestion(run_reproduce):
    assert "Did you mean dwts-votes" in run_reproduce("--paper", "dwts-vote").stderr
