import functools
import os
import shutil
from datetime import date

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import settings

from tests.real_data import SHARED

IS_ONE_OF_SEVERAL = "PYTEST_XDIST_WORKER" in os.environ
if IS_ONE_OF_SEVERAL:  # each has one core, and more threads would only wait for each other
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and known answers."""
    if not SHARED.is_dir():
        pytest.skip("the real data is not part of the project; set ADSEE_SHARED to use it")
    return SHARED


@pytest.fixture(scope="session")
def _empty_folder(tmp_path_factory):
    from db.workspace import Workspace

    return Workspace(tmp_path_factory.mktemp("empty"), create=True).folder


@pytest.fixture
def workspace(_empty_folder, tmp_path):
    """An empty workspace. A copy is far quicker than the migrations."""
    from db.workspace import Workspace

    return Workspace(shutil.copytree(_empty_folder, tmp_path / "workspace"))


@pytest.fixture(scope="session")
def ad_picture():
    """A made-up ad's pixels, by number. Ad 9 has two faces, 14 has none, and the rest have one."""
    from adsee_engine.simulation.ads import made_up_ad

    return functools.cache(lambda number: np.array(made_up_ad(number).picture))


@pytest.fixture(scope="session")
def _trained_folder(tmp_path_factory):
    from adsee_engine.simulation.ads import made_up_ad, write_ads
    from adsee_engine.workflows.importing import import_ads
    from adsee_engine.workflows.train import train_here
    from db.workspace import Workspace

    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if IS_ONE_OF_SEVERAL else own) / "trained"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            made = tmp_path_factory.mktemp("training")
            table = write_ads(map(made_up_ad, range(32)), made, last_day=date(2026, 6, 30))
            trained = Workspace(made / "workspace", create=True)
            import_ads(trained, [table], simulated=True)
            train_here(trained)
            made.rename(folder)
    return folder / "workspace"


@pytest.fixture
def trained_workspace(_trained_folder, tmp_path):
    """A fresh copy of a workspace with 32 made-up ads, demo-001 onwards, and a trained model."""
    from db.workspace import Workspace

    return Workspace(shutil.copytree(_trained_folder, tmp_path / "trained"))
