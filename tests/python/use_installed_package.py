"""Uses an installed package. install.sh runs this in the directory that has its input files.

With --self-contained, every library that the package loads must be its own or one of the manylinux baseline.
"""

import re
import sys
import unittest
from importlib import metadata
from pathlib import Path

import numpy as np


def list_loaded_libraries() -> set[Path]:
    lines = Path("/proc/self/maps").read_text().splitlines()
    return {Path(line.split(maxsplit=5)[-1]) for line in lines if ".so" in line}


initial_libraries = list_loaded_libraries()

import orrery  # noqa: E402

environment = Path(sys.prefix).resolve()
assert Path(orrery.__file__).resolve().is_relative_to(environment)
assert orrery.__version__ == metadata.version("orrery")

sphere = orrery.enclosing_sphere(np.array([[-3.0, 0, 0], [3, 0, 0], [0, 1, 0]]))
assert 3 <= sphere.radius <= 3 * (1 + 2e-6), sphere

# This uses oneTBB, pugixml and yaml-cpp. install.sh checks arm.yml with the command.
robot = orrery.read_robot("arm.urdf")
Path("arm.yml").write_text(orrery.to_curobo(robot, orrery.cover(robot, count=12)))

# yaml-cpp throws this exception with the system's C++ library, and the module catches it with its own.
Path("invalid.yml").write_text("a: [1, {")
with unittest.TestCase().assertRaisesRegex(orrery.Error, "not valid YAML"):
    orrery.read_spheres("invalid.yml")

libraries = list_loaded_libraries()
graphics_libraries = [path for path in libraries if re.match(r"lib(E?GL|OpenGL|X11|glfw)", path.name)]
assert not graphics_libraries, graphics_libraries
if "--self-contained" in sys.argv:
    # The interpreter's own extension modules may be imported later than NumPy.
    directories = [environment, Path(sys.base_prefix).resolve() / "lib" / f"python3.{sys.version_info.minor}"]
    external_libraries = [
        path for path in libraries - initial_libraries if not any(map(path.is_relative_to, directories))
    ]
    assert not external_libraries, external_libraries
    runtimes = [path for path in libraries if re.match(r"lib(stdc\+\+|gcc_s)\.", path.name)]
    assert [path.is_relative_to("/usr/lib") for path in runtimes] == [True, True], runtimes

# The material emits green. Only the helper program reads it.
image = orrery.render("scene.dae", size=(32, 32))
assert image.shape == (32, 32, 4)
assert (image[..., 1] > image[..., 0].astype(int) + 20).any()
