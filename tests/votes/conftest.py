import pytest


@pytest.fixture(scope="session")
def dwts_file(real_data):
    return real_data / "votes/2026_MCM_Problem_C_Data.csv"


@pytest.fixture(scope="session")
def dwts_fit(dwts_file):
    from crowdlens.votes.fitting.fit import infer

    return infer(dwts_file)
