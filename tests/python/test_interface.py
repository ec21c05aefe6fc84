"""Properties of every function: documentation, and no crash on any argument."""

import contextlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import orrery


def list_public_members(scope):
    for name, member in vars(scope).items():
        if not name.startswith("_") and not isinstance(member, type(sys)):
            yield name, member
            if isinstance(member, type) and not hasattr(member, "__members__"):
                yield from list_public_members(member)


def test_everything_has_a_docstring():
    members = list(list_public_members(orrery))
    assert len(members) > 300
    # A function's docstring starts with its signatures, and the description ends with a full stop.
    assert [name for name, member in members if not re.search(r"\.(\n|$)", member.__doc__ or "")] == []


def test_documented_examples_run(project_directory, torus):
    shutil.copy(project_directory / "examples/arm.urdf", ".")
    Path("models").mkdir()
    torus.export("models/ring.glb")
    shutil.copy(project_directory / "examples/hut.obj", "models")
    examples = re.findall(
        r"```python\n(.*?)```", (project_directory / "docs/python.md").read_text(), re.DOTALL
    )
    assert len(examples) >= 5
    for example in examples:
        Path("example.py").write_text(example)
        result = subprocess.run(
            [sys.executable, "-W", "error::UserWarning", "example.py"],
            check=True,
            stdout=subprocess.PIPE,
            text=True,
        )
        for expected in re.findall(r"^ *print\(.*\) +# (.*)$", example, re.MULTILINE):
            assert expected in result.stdout.splitlines()
    assert (
        orrery.check_cover(orrery.read_robot("arm.urdf"), orrery.read_spheres("arm.yml")).total.worst_gap == 0
    )
    assert sorted(path.name for path in Path("colliders").iterdir()) == ["hut.obj.xml", "ring.glb.xml"]


INVALID_VALUES = [
    None, -1, 0, 2**31, 2**64, 1e308, np.nan, -np.inf, "", "\udc80", b"x", [], [None], [[]], {}, {"": None},
    [(None, None)], (np.nan,) * 3, (0, 0, 0), (1e308,) * 3, (0,) * 7, np.zeros((0, 3)), np.zeros((4, 4)),
    np.full((9, 3), np.inf), np.full((2, 4), -1), np.full((1, 3), 99), np.zeros((2, 2, 3)), object(),
]  # fmt: skip


@pytest.mark.filterwarnings("ignore::orrery.DataWarning")
def test_invalid_arguments_raise_exceptions(arm, arm_spheres, cube, cube_shape):
    """Replace each argument of a valid call with each invalid value. A crash ends the test process."""
    model, ball, point = orrery.Model(cube.vertices, cube.faces), orrery.Shape.sphere(1), (0.1, 0.2, 0.3)
    hulls, world, checker = orrery.decompose_convex(model), orrery.World(), orrery.CollisionChecker(arm)
    body, kinematics, points = world.add(ball), checker.kinematics, np.ones((9, 3))
    names = [link.name for link in arm.links]
    calls = [
        (orrery.enclosing_sphere, points, "exact"),
        (orrery.Model, cube.vertices, cube.faces),
        (orrery.flatten, model, point),
        (orrery.Transform, point, (0, 0, 0, 1), 1),
        (orrery.to_matrices, np.ones(7)),
        (orrery.Shape.mesh, cube.vertices, cube.faces, "winding"),
        (orrery.Shape.hull, points),
        (orrery.Shape.spheres, np.ones((2, 4))),
        (cube_shape.scaled, point),
        (orrery.collision_shape, model, "hull"),
        (orrery.contacts, cube_shape, point, ball, point, 0.1),
        (orrery.sweep, cube_shape, None, ball, point, point),
        (orrery.raycast_batch, cube_shape, points, points, 1),
        (orrery.closest_point_batch, cube_shape, points),
        (orrery.cover, model, 1),
        (orrery.check_cover, model, np.ones((1, 4))),
        (orrery.decompose_convex, model, 1),
        (orrery.write_spheres, "spheres.yml", arm, arm_spheres),
        (orrery.write_hulls, "hulls.xml", model, hulls),
        (orrery.read_robot, arm.file),
        (orrery.Kinematics, arm),
        (kinematics.compute_link_poses, point),
        (kinematics.compute_link_poses_batch, points),
        (checker.edge_collides, point, point),
        (checker.attach_object, 1, ball, point, [2]),
        (lambda pair: orrery.CollisionChecker(arm, ignored_pairs=[(0, pair)]), 1),
        (
            lambda spheres: orrery.CollisionChecker(arm, link_spheres=dict.fromkeys(names, spheres)),
            np.ones((1, 4)),
        ),
        (lambda spheres: orrery.to_json(orrery.SphereModel({"base": spheres}, robot=True)), np.ones((1, 4))),
        (orrery.Collider, [(ball, point)]),
        (orrery.Collider.from_hulls, hulls, model),
        (world.add, ball),
        (world.join, body, None),
        (world.steer, body, point, 1),
        (world.poses, [body]),
        (world.raycast, point, point, 1),
        (lambda source, size: orrery.render(source, size=(size, 1)), model, 1),
    ]
    for function, *arguments in calls:
        function(*arguments)
        for index in range(len(arguments)):
            for value in [*INVALID_VALUES, arm, arm_spheres, model, hulls]:
                with contextlib.suppress(orrery.Error, TypeError):
                    function(*arguments[:index], value, *arguments[index + 1 :])
