"""Benchmarks the Python package against C++, trimesh and Pinocchio, and verifies the results."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import trimesh
from measurement import Report
from mesh_rows import run_mesh_rows, time_bounding_sphere
from robot_rows import run_robot_rows

DATA_FILES = ("meshes/featuretype.STL", "robots/vamp/panda/panda.urdf", "robots/vamp/ur5/ur5.urdf")


def list_default_files(output_directory: Path) -> list[Path]:
    """Return a generated mesh, and real models from ORRERY_DATA or else the example robot."""
    blob = trimesh.creation.icosphere(6)
    blob.vertices *= 1 + 0.2 * np.sin(7 * blob.vertices).prod(axis=1, keepdims=True)
    blob.export(output_directory / "blob.ply")
    if "ORRERY_DATA" not in os.environ:
        return [output_directory / "blob.ply", Path(__file__).parents[2] / "examples/arm.urdf"]
    return [output_directory / "blob.ply", *(Path(os.environ["ORRERY_DATA"], file) for file in DATA_FILES)]


def main() -> int:
    parser = argparse.ArgumentParser("./run bench python", description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each row and input")
    parser.add_argument("files", nargs="*", type=Path, help="closed meshes or URDF files to use instead")
    arguments = parser.parse_args()
    report = Report(arguments.json)
    for count in (64, 1_000_000):
        time_bounding_sphere(report, "Gaussian", np.random.default_rng(1).normal(size=(count, 3)))
    with tempfile.TemporaryDirectory() as directory:
        for file in arguments.files or list_default_files(Path(directory)):
            (run_robot_rows if file.suffix == ".urdf" else run_mesh_rows)(report, file)
    return 1 if report.failed_check_count else 0


if __name__ == "__main__":
    sys.exit(main())
