import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh

import orrery

PROJECT_DIRECTORY = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(scope="session")
def project_directory():
    return PROJECT_DIRECTORY


@pytest.fixture(scope="session")
def data_directory():
    if "ORRERY_DATA" not in os.environ:
        pytest.skip("ORRERY_DATA is not set")
    return Path(os.environ["ORRERY_DATA"])


@pytest.fixture(scope="session")
def cube():
    """A cube that spans [-1, 1] on each axis."""
    return trimesh.creation.box((2, 2, 2))


@pytest.fixture(scope="session")
def cube_shape(cube):
    return orrery.Shape.mesh(cube.vertices, cube.faces)


@pytest.fixture(scope="session")
def torus():
    return trimesh.creation.torus(1, 0.3, major_sections=16, minor_sections=8)


@pytest.fixture(scope="session")
def arm(tmp_path_factory):
    """A pan joint 0.28 m up, a lift joint there, and an elbow 0.4 m along the upper arm."""
    return orrery.read_robot(
        shutil.copy(PROJECT_DIRECTORY / "examples/arm.urdf", tmp_path_factory.mktemp("arm"))
    )


@pytest.fixture(scope="session")
def arm_spheres(arm):
    return orrery.cover(arm, count=20, effort=0.05, objective="overshoot")
