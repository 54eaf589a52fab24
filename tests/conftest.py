import pytest
from hypothesis import settings

from benchmarks.real_data import SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and known answers."""
    if not SHARED.is_dir():
        pytest.skip("the real data is not part of the project; set ADSEE_SHARED to use it")
    return SHARED


@pytest.fixture
def workspace(tmp_path):
    """An empty workspace."""
    from db.workspace import Workspace

    return Workspace(tmp_path / "workspace", create=True)
