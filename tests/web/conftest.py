import httpx
import pytest

from crowdlens.votes.simulation import simulate_show
from crowdlens.web import create_app, serving


@pytest.fixture(scope="session")
def table():
    return simulate_show(2, 6, seed=3)


@pytest.fixture(scope="session")
def app(table):
    return create_app([table], rules="percent", jobs=1)


@pytest.fixture(scope="session")
def base_url(app):
    with serving(app) as base_url:
        yield base_url


@pytest.fixture(scope="session")
def client(base_url):
    with httpx.Client(base_url=base_url, timeout=300, trust_env=False) as client:
        yield client
