"""Kinematics, the collision checker and the analysis of link pairs."""

from pathlib import Path

import numpy as np
import pytest
from trimesh.transformations import rotation_matrix, translation_matrix

import orrery


def compute_forearm_matrix(pan, lift, elbow):
    shoulder = translation_matrix((0, 0, 0.28)) @ rotation_matrix(pan, (0, 0, 1))
    upper_arm = shoulder @ rotation_matrix(lift, (0, 1, 0))
    return upper_arm @ translation_matrix((0, 0, 0.4)) @ rotation_matrix(elbow, (0, 1, 0))


def test_description(arm):
    assert [link.name for link in arm.links] == ["base", "shoulder", "upper_arm", "forearm"]
    elbow = arm.joints[2]
    assert (elbow.name, elbow.type, elbow.limits.upper) == ("elbow", orrery.Robot.Joint.Type.revolute, 2.7)
    np.testing.assert_array_equal(elbow.origin, translation_matrix((0, 0, 0.4)))
    assert arm.links[1].spheres.tolist() == [[0, 0, 0, 0.08]]
    locked = orrery.Kinematics(orrery.lock_joints(arm, {"lift": 1}))
    assert [variable.name for variable in locked.variables] == ["pan", "elbow"]


def test_link_poses_match_matrix_products(arm):
    kinematics = orrery.Kinematics(arm)
    configurations = kinematics.sample_configurations(1100, seed=3)
    poses = kinematics.compute_link_poses_batch(np.asfortranarray(configurations))
    assert poses.shape == (1100, 4, 7)
    expected = [compute_forearm_matrix(*configuration) for configuration in configurations]
    np.testing.assert_allclose(orrery.to_matrices(poses[:, 3]), expected, atol=1e-12)
    last = configurations[-1]
    for form in (last, last.tolist(), kinematics.to_joint_values(last)):
        np.testing.assert_allclose(kinematics.compute_link_poses(form), poses[-1], atol=1e-12)


def test_invalid_configurations(arm):
    checker = orrery.CollisionChecker(arm)
    with pytest.raises(orrery.Error, match=r"elbow.*2\.8"):
        checker.collides([0, 0, 2.8])
    with pytest.raises(orrery.Error, match=r"configurations must have shape \(n, 3\), got \(3, 2\)"):
        checker.collides_batch(np.zeros((3, 2)))
    with pytest.raises(orrery.Error, match=r"row 1500: .*pan"):
        checker.collides_batch([[0, 0, 0]] * 1500 + [[4, 0, 0]])
    with pytest.raises(orrery.Error, match="wrist"):
        checker.collides({"wrist": 0})


def test_checker_matches_pair_queries(arm):
    links = [orrery.Shape.sphere(0.08), orrery.Shape.box((0.08, 0.08, 0.36)).translated((0, 0, 0.22))]
    obstacle, position = orrery.Shape.box((0.3, 0.3, 0.3)), (0.3, 0, 0.4)
    all_pairs = [(first, second) for second in range(4) for first in range(second)]
    checker = orrery.CollisionChecker(arm, ignored_pairs=all_pairs)
    checker.add_obstacle(obstacle, position, ignored_links=["forearm", 0])
    configurations = checker.kinematics.sample_configurations(1500)
    expected = [
        any(
            orrery.intersects(link, pose, obstacle, position)
            for link, pose in zip(links, poses[1:3], strict=True)
        )
        for poses in checker.kinematics.compute_link_poses_batch(configurations)
    ]
    assert 50 < sum(expected) < 1000
    assert checker.collides_batch(configurations).tolist() == expected
    assert [checker.collides(configuration) for configuration in configurations] == expected


def test_obstacles_and_attached_objects(arm):
    checker = orrery.CollisionChecker(
        arm, ignored_pairs=orrery.analyze_self_collision(arm).get_ignored_links()
    )
    upright = (0, 0, 0)
    ball = checker.add_obstacle(orrery.Shape.sphere(0.1), (0, 0, 1.2))
    clearance = checker.compute_clearance(upright)
    assert (clearance.bodies, clearance.distance) == (("forearm", ball), pytest.approx(0.02, abs=1e-5))
    copy = checker.copy()
    tool = checker.attach_object("forearm", orrery.Shape.sphere(0.02), (0, 0, 0.42))
    assert checker.find_collisions(upright) == [(tool, ball)]
    assert not copy.collides(upright)
    assert checker.edge_collides((0, -1, 0), (0, 1, 0))
    assert not checker.edge_collides((0, 0.5, 0), (0, 1, 0))
    assert not checker.collides(checker.find_free_configuration(upright))
    checker.set_object_transform(ball, (5, 0, 0))
    assert not checker.collides(upright)
    checker.remove_object(ball)
    with pytest.raises(orrery.Error):
        checker.remove_object(ball)


def test_link_spheres_replace_geometry(arm):
    spheres = {"base": [[0, 0, 0, 0.1]], "forearm": [[0, 0, 0, 0.2]]}
    with pytest.raises(orrery.Error, match="lacks shoulder"):
        orrery.CollisionChecker(arm, link_spheres=spheres)
    spheres |= dict.fromkeys(["shoulder", "upper_arm"], np.zeros((0, 4)))
    clearance = orrery.CollisionChecker(arm, link_spheres=spheres).compute_clearance({})
    assert clearance.distance == pytest.approx(0.68 - 0.3, abs=1e-5)


def test_srdf_round_trip(arm):
    analysis = orrery.analyze_self_collision(arm, srdf_pairs=[("forearm", "base")])
    assert {pair.links: pair.reason for pair in analysis.ignored_pairs}[
        "base", "forearm"
    ] == orrery.IgnoreReason.srdf
    Path("arm.srdf").write_text(orrery.to_srdf(arm, analysis))
    assert orrery.read_srdf("arm.srdf", arm).ignored_pairs == analysis.get_ignored_links()


def test_results_of_another_robot_are_rejected(arm, arm_spheres):
    Path("other.urdf").write_text(arm.urdf.replace("forearm", "wrist"))
    other, analysis = orrery.read_robot("other.urdf"), orrery.analyze_self_collision(arm)
    with pytest.raises(orrery.Error, match="forearm"):
        orrery.to_srdf(other, analysis)
    with pytest.raises(orrery.Error, match="forearm"):
        orrery.CollisionChecker(other, ignored_pairs=analysis.get_ignored_links())
    with pytest.raises(orrery.Error, match="forearm"):
        orrery.write_spheres("other.json", other, arm_spheres)


@pytest.mark.parametrize("extension", ["yml", "xrdf", "urdf"])
def test_locked_robot_is_not_saved_as_if_it_moved(arm, arm_spheres, extension):
    with pytest.raises(orrery.Error, match='"lift" still moves'):
        orrery.write_spheres(f"locked.{extension}", orrery.lock_joints(arm, {"lift": 1}), arm_spheres)


def test_panda_spheres_miss_no_collision(data_directory):
    robot = orrery.read_robot(data_directory / "robots/vamp/panda/panda.urdf")
    srdf = orrery.read_srdf(robot.file.with_suffix(".srdf"), robot)
    exact = orrery.CollisionChecker(robot, ignored_pairs=srdf.ignored_pairs)
    spheres = orrery.CollisionChecker(robot, ignored_pairs=srdf.ignored_pairs, sphere_count=40)
    configurations = exact.kinematics.sample_configurations(3000)
    collides = exact.collides_batch(configurations)
    assert 0.02 < collides.mean() < 0.2
    assert spheres.collides_batch(configurations)[collides].all()
