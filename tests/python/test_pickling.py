"""Pickles are complete, and need none of the original files."""

import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import orrery
from orrery import Shape


def round_trip(value, protocol=pickle.DEFAULT_PROTOCOL):
    return pickle.loads(pickle.dumps(value, protocol))


@pytest.mark.parametrize("protocol", [0, 2, pickle.HIGHEST_PROTOCOL])
def test_results_keep_their_fields(arm, cube_shape, protocol):
    world, ball = orrery.World(), Shape.sphere(1)
    world.add(ball, type="fixed")
    world.add(ball, position=(0, 2, 0))
    world.step()
    checker = orrery.CollisionChecker(arm)
    checker.add_obstacle(ball, (0, 0, 2.1))
    results = [
        cube_shape.bounds(),
        orrery.Transform((1, 2, 3), (4, 5, 6, 7), 8),
        orrery.raycast(cube_shape, (0, 0, 5), (0, 0, -1)),
        orrery.raycast_batch(cube_shape, (0, 0, 5), [(0, 0, -1), (0, 0, 1)]),
        orrery.closest_point_batch(cube_shape, [(0, 0, 5)]),
        orrery.distance(cube_shape, None, ball, (3, 0, 0)),
        orrery.contacts(cube_shape, None, ball, (1.5, 0, 0)),
        checker.compute_clearance({}),
        orrery.analyze_self_collision(arm, sample_count=100),
        world.events()[0],
        world.raycast((0, 5, 0), (0, -1, 0)),
        orrery.Error("message"),
    ]
    for result in results:
        assert repr(round_trip(result, protocol)) == repr(result)


@pytest.mark.filterwarnings("ignore::orrery.DataWarning")
def test_robot_gives_the_same_files_without_its_own(project_directory):
    source = Path(shutil.copytree(project_directory / "fuzz/seeds", "source"))
    robot = orrery.read_robot(source / "arm.urdf")
    spheres = orrery.cover(robot, 30, effort=0, objective="overshoot")
    hulls = orrery.decompose_convex(robot, 1)
    data = pickle.dumps((robot, spheres, hulls))
    shutil.rmtree(source)

    def write_outputs(robot, spheres, hulls):
        paths = [Path(f"spheres.{extension}") for extension in ("json", "urdf", "xml")]
        for path in paths:
            orrery.write_spheres(path, robot, spheres)
        paths += orrery.write_hulls("hulls.urdf", robot, hulls) + orrery.write_hulls(
            "hulls.xml", robot, hulls
        )
        refitted = orrery.cover(robot, 30, effort=0, objective="overshoot")
        return [path.read_bytes() for path in paths], orrery.to_json(refitted)

    assert write_outputs(*pickle.loads(data)) == write_outputs(robot, spheres, hulls)


def test_planner_configuration_is_unchanged(arm, arm_spheres):
    assert orrery.to_curobo(*round_trip((arm, arm_spheres))) == orrery.to_curobo(arm, arm_spheres)


@pytest.mark.filterwarnings("ignore::orrery.DataWarning")
def test_model_keeps_its_instances(project_directory):
    model = orrery.read_model(project_directory / "fuzz/seeds/scene.dae")
    np.testing.assert_array_equal(
        orrery.flatten(round_trip(model)).positions, orrery.flatten(model).positions
    )
    np.testing.assert_array_equal(orrery.part_spheres(round_trip(model)), orrery.part_spheres(model))


def test_shapes_do_not_refer_to_the_arrays_that_built_them(cube, rng):
    vertices, size = cube.vertices.copy(), np.array([1.0, 2, 3])
    shapes = [
        Shape.mesh(vertices, cube.faces, "hollow").scaled(size).translated(size),
        Shape.hull(vertices),
        Shape.box(size),
        Shape.capsule(size, -size, 1),
        Shape.cylinder(1, 2),
        Shape.spheres([[1, 2, 3, 1]]),
    ]
    vertices[:] = size[:] = 0
    points = rng.normal(size=(50, 3)) * 2
    for shape in shapes:
        copy = round_trip(shape)
        assert (copy.kind, copy.solid) == (shape.kind, shape.solid)
        np.testing.assert_array_equal(
            *(orrery.closest_point_batch(item, points).point for item in (copy, shape))
        )


def test_kinematics_and_colliders(arm, cube):
    kinematics = orrery.CollisionChecker(arm).kinematics
    np.testing.assert_array_equal(
        *(item.compute_link_poses((1, 1, 1)) for item in (round_trip(kinematics), kinematics))
    )
    hulls = orrery.decompose_convex(cube.vertices, cube.faces)
    for collider in (
        orrery.Collider.from_hulls(hulls).transformed((1, 2, 3)),
        orrery.Collider([(Shape.sphere(1), (1, 0, 0))]),
    ):
        assert repr(round_trip(collider).mass) == repr(collider.mass)


def test_functions_and_methods(cube_shape):
    assert round_trip(orrery.read_model) is orrery.read_model
    assert round_trip(Shape.box) is Shape.box
    assert repr(round_trip(cube_shape.bounds)()) == repr(cube_shape.bounds())


def test_stored_pickle_loads():
    stored = b"ccopyreg\n__newobj__\n(correry._core\nSphere\ntR(dVcenter\n(F1\nF2\nF3\ntsVradius\nF4.5\nsb."
    assert repr(pickle.loads(stored)) == "Sphere(center=[1.0, 2.0, 3.0], radius=4.5)"
    with pytest.raises(orrery.Error, match="a later version"):
        pickle.loads(stored.replace(b"radius", b"colour"))


def test_world_is_rejected():
    with pytest.raises(TypeError, match="World cannot be pickled; pickle its inputs"):
        pickle.dumps(orrery.World())


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
@pytest.mark.parametrize("geometry", ["exact", "sphere_count", "link_spheres"])
def test_checker_keeps_its_options_objects_and_handles(arm, arm_spheres, geometry, protocol):
    options = {
        "exact": {"interior": "hollow", "ignored_pairs": [("base", "upper_arm"), ("upper_arm", "forearm")]},
        "sphere_count": {"sphere_count": 8},
        "link_spheres": {"link_spheres": {group.name: group.spheres for group in arm_spheres.groups}},
    }
    checker = orrery.CollisionChecker(arm, **options[geometry])
    removed = checker.add_obstacle(Shape.sphere(5))
    floor = checker.add_obstacle(Shape.box((3, 3, 0.1)), ignored_links=["base"])
    tool = checker.attach_object("forearm", Shape.sphere(0.1), (0, 0, 0.5))
    checker.remove_object(removed)
    ball = checker.add_obstacle(Shape.sphere(0.2), (9, 9, 9))
    checker.set_object_transform(ball, (0, 0, 1.3))
    copy = round_trip(checker, protocol)
    for configuration in checker.kinematics.sample_configurations(200):
        assert set(map(frozenset, copy.find_collisions(configuration))) == set(
            map(frozenset, checker.find_collisions(configuration))
        )
    assert (tool, ball) in copy.find_collisions({})
    assert copy.add_obstacle(Shape.sphere(1), (9, 9, 9)) not in (removed, floor, tool, ball)
    with pytest.raises(orrery.Error, match="stale"):
        copy.remove_object(removed)
    copy.remove_object(ball)
    assert (tool, ball) not in copy.find_collisions({})
    assert (tool, ball) in checker.find_collisions({})


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("start_method", ["spawn", "fork"])
def test_process_pool_after_parallel_work(arm, torus, start_method):
    model = orrery.Model(torus.vertices, torus.faces)
    expected = orrery.decompose_convex(model, 2)
    with ProcessPoolExecutor(1, multiprocessing.get_context(start_method)) as pool:
        assert orrery.to_json(pool.submit(orrery.decompose_convex, model, 2).result(120)) == orrery.to_json(
            expected
        )
        checker = orrery.CollisionChecker(arm)
        obstacle = checker.add_obstacle(Shape.sphere(0.1), (0, 0, 0.9))
        assert pool.submit(checker.find_collisions, {}).result(120) == [("forearm", obstacle)]
        with pytest.raises(orrery.Error, match=r"missing\.stl"):
            pool.submit(orrery.read_model, "missing.stl").result(120)
