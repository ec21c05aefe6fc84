"""Kinematics and self-collision, beside C++ and Pinocchio."""

import os
from pathlib import Path

import numpy as np
import pinocchio
from measurement import NATIVE, Report, bind_native, repeat_call
from numpy.typing import NDArray

import orrery

SCALAR_CALL_COUNT = 500
BATCH_SIZES = (1000, 100_000)


class PinocchioRobot:
    """Pinocchio's model of `robot`, which tests the pairs that `analysis` does not ignore."""

    def __init__(self, robot: orrery.Robot, analysis: orrery.SelfCollisionAnalysis) -> None:
        self.model = pinocchio.buildModelFromUrdf(str(robot.file))
        self.geometry = pinocchio.buildGeomFromUrdf(
            self.model, str(robot.file), pinocchio.COLLISION, package_dirs=[str(robot.file.parent)]
        )
        links = [self.model.frames[item.parentFrame].name for item in self.geometry.geometryObjects]
        checked_links = {pair.links for pair in analysis.checked_pairs}
        for first, first_link in enumerate(links):
            for second, second_link in enumerate(links):
                if (first_link, second_link) in checked_links:
                    self.geometry.addCollisionPair(pinocchio.CollisionPair(first, second))
        self.data, self.geometry_data = self.model.createData(), pinocchio.GeometryData(self.geometry)
        names = [variable.name for variable in orrery.Kinematics(robot).variables]
        self.variable_order = [names.index(name) for name in list(self.model.names)[1:]]

    def compute_poses(self, configurations: list[NDArray[np.float64]]) -> None:
        """Update the frames. Converting them to an array, which takes far longer, is not included."""
        for configuration in configurations:
            pinocchio.framesForwardKinematics(self.model, self.data, configuration)

    def find_collisions(self, configurations: list[NDArray[np.float64]]) -> list[bool]:
        arguments = (self.model, self.data, self.geometry, self.geometry_data)
        return [
            pinocchio.computeCollisions(*arguments, configuration, True) for configuration in configurations
        ]


def time_batches(report: Report, name: str, checker: orrery.CollisionChecker, count: int) -> None:
    kinematics = checker.kinematics
    batch = kinematics.sample_configurations(count)
    name = f"{name}, {count} configurations"
    report.time_and_add_rows(
        "link-poses-batch",
        name,
        count,
        lambda: kinematics.compute_link_poses_batch(batch),
        {"C++": bind_native("run_link_poses", batch)},
    )
    report.time_and_add_rows(
        "collides-batch",
        name,
        count,
        lambda: checker.collides_batch(batch),
        {"C++": bind_native("run_collides_batch", batch)},
    )


def run_robot_rows(report: Report, file: Path) -> None:
    robot = orrery.read_robot(file)
    analysis = orrery.analyze_self_collision(robot)
    checker = orrery.CollisionChecker(robot, ignored_pairs=analysis.get_ignored_links())
    kinematics, peer = checker.kinematics, PinocchioRobot(robot, analysis)
    NATIVE.load_checker(os.fsencode(file))
    batch = kinematics.sample_configurations(SCALAR_CALL_COUNT)
    rows, peer_rows = list(batch), [row[peer.variable_order] for row in batch]

    peer.compute_poses(peer_rows[:1])
    peer_matrices = [
        peer.data.oMf[peer.model.getFrameId(link.name, pinocchio.BODY)].homogeneous for link in robot.links
    ]
    matrices = orrery.to_matrices(kinematics.compute_link_poses(rows[0]))
    report.check_result(np.allclose(matrices, peer_matrices, atol=1e-12), f"the poses of {file.stem}")
    # coal tests only surfaces, and so misses a link that is inside another.
    report.check_result(
        np.mean(checker.collides_batch(batch) == peer.find_collisions(peer_rows)) > 0.99,
        f"the verdicts of {file.stem}",
    )

    one_row = batch[:1]
    run_native_poses = bind_native("run_link_poses", one_row)
    report.time_and_add_rows(
        "link-poses",
        file.stem,
        len(rows),
        lambda: [kinematics.compute_link_poses(row) for row in rows],
        {
            "C++": lambda count: run_native_poses(count * len(rows)),
            "Pinocchio": repeat_call(lambda: peer.compute_poses(peer_rows)),
        },
    )
    report.time_and_add_rows(
        "collides",
        file.stem,
        len(rows),
        lambda: [checker.collides(row) for row in rows],
        {
            "C++": bind_native("run_collides", batch),
            "Pinocchio": repeat_call(lambda: peer.find_collisions(peer_rows)),
        },
    )
    for count in BATCH_SIZES:
        time_batches(report, file.stem, checker, count)
