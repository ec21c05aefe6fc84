"""Bounding spheres, covers, collision, robots, physics and images, from NumPy arrays and files.

Units are metres, kilograms, seconds and radians, and quaternions are x, y, z, w. Results are
immutable and can be pickled. Long calls release the GIL and stop on Ctrl-C. A `progress` argument
is a function that receives the completed fraction on the calling thread, and may return False to
cancel.
"""

import copyreg as _copyreg

from orrery import _core
from orrery._core import *  # noqa: F403

__version__: str = vars(_core)["__version__"]

# A process pool pickles the function that it calls, and nanobind's function types do not support that.
_copyreg.pickle(type(_core.read_model), lambda function: function.__qualname__)
_copyreg.pickle(
    type(_core.Shape.sphere(1).bounds),
    lambda method: (getattr, (method.__self__, method.__name__)),  # type: ignore[attr-defined]
)
