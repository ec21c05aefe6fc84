"""The conversion of arrays, and the lifetime of their memory."""

import gc
import re
import tracemalloc

import numpy as np
import pytest

import orrery


def make_unaligned(points):
    records = np.zeros(len(points), [("flag", "u1"), ("position", points.dtype, 3)])
    records["position"] = points
    return records["position"]


IN_PLACE_LAYOUTS = {
    "contiguous": lambda points: points,
    "padded rows": lambda points: np.hstack([points, points])[:, 3:],
    "every other row": lambda points: np.repeat(points, 2, axis=0)[::2],
    "unaligned": make_unaligned,
}
LAYOUTS = IN_PLACE_LAYOUTS | {
    "column-major": np.asfortranarray,
    "negative row stride": lambda points: points[::-1].copy()[::-1],
    "negative column stride": lambda points: points[:, ::-1].copy()[:, ::-1],
    "byte-swapped": lambda points: points.astype(points.dtype.newbyteorder()),
    "list": lambda points: points.tolist(),
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.float16, np.int16])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_result(layout, dtype, rng, cube_shape):
    points = (rng.normal(size=(300, 3)) * 1.5).astype(dtype)
    points[:2] = [(-10, 0, 0), (14, 0, 0)]
    array = LAYOUTS[layout](points)
    sphere = orrery.enclosing_sphere(array)
    assert sphere.radius == pytest.approx(12, rel=3e-6)
    np.testing.assert_allclose(sphere.center, (2, 0, 0), atol=1e-2)
    np.testing.assert_array_equal(orrery.flatten(orrery.Model(array)).positions, points.astype(np.float32))
    is_inside = orrery.contains_batch(cube_shape, array, transform=orrery.Transform(scale=1.23456))
    np.testing.assert_array_equal(is_inside, np.abs(points.astype(float)).max(axis=1) < 1.23456)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_ray_batch_equals_single_rays(layout, dtype, rng, cube_shape):
    """The count spans two chunks, and ends in a partial SIMD group. Some whole groups miss."""
    count, pose = 1024 + 77, orrery.Transform((0.1, 0.2, 0.3), (1, 2, 3, 4), 1.5)
    origins, directions = (rng.normal(size=(2, count, 3)) * 2).astype(dtype)
    origins[64:600], directions[64:600] = (0, 0, 9), np.linspace((-0.5, 0, -1), (0.5, 0.1, -1), 536)
    max_t = rng.uniform(0, 20, count)
    hits = orrery.raycast_batch(
        cube_shape, LAYOUTS[layout](origins), LAYOUTS[layout](directions), max_t, transform=pose
    )
    single_hits = [
        orrery.raycast(cube_shape, *ray, transform=pose)
        for ray in zip(origins, directions, max_t, strict=True)
    ]
    assert hits.hit.tolist() == [hit is not None for hit in single_hits]
    assert 200 < hits.hit.sum() < count - 200
    for field, miss in {"t": np.inf, "point": [np.nan] * 3, "normal": [np.nan] * 3, "piece": -1}.items():
        np.testing.assert_array_equal(
            getattr(hits, field), [getattr(hit, field, miss) for hit in single_hits]
        )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", IN_PLACE_LAYOUTS)
def test_points_are_not_copied(layout, dtype, rng, cube_shape):
    points = IN_PLACE_LAYOUTS[layout](rng.normal(size=(20_000, 3)).astype(dtype))
    tracemalloc.start()
    orrery.enclosing_sphere(points)
    orrery.intersects_batch(cube_shape, points, points)
    _, peak_size = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_size < points.nbytes / 4


def test_broadcast_and_empty_points():
    assert orrery.enclosing_sphere(np.broadcast_to([1.0, 2, 3], (50, 3))).radius == 0
    assert orrery.enclosing_sphere(np.zeros((0, 3))).empty


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int32, np.uint32, np.int64, np.uint64])
def test_faces_of_any_integer_type(cube, dtype):
    model = orrery.Model(cube.vertices, np.asfortranarray(cube.faces, dtype))
    np.testing.assert_array_equal(model.meshes[0].triangles, cube.faces)


@pytest.mark.parametrize("index", [-1, 8, 2**32, 2**32 + 1])
def test_face_index_out_of_range(cube, index):
    expected = f"in [0, 2**32), got {index} in row 1"
    if index == 8:
        expected = "triangle 1: vertex index 8 is out of range: there are 8 vertices"
    with pytest.raises(orrery.Error, match=re.escape(expected)):
        orrery.Shape.mesh(cube.vertices, [[0, 1, 2], [0, 1, index]])


def test_one_row_is_broadcast_and_a_list_may_be_empty(cube_shape):
    directions = [(0, 0, -1), (0, 0, 1)] * 5
    assert orrery.raycast_batch(cube_shape, [(0, 0, 9)], directions).hit.tolist() == [True, False] * 5
    assert orrery.raycast_batch(cube_shape, [(0, 0, 9)], directions[:1]).hit.tolist() == [True]
    assert orrery.raycast_batch(cube_shape, [], []).point.shape == (0, 3)
    assert orrery.contains_batch(cube_shape, []).shape == (0,)


def test_errors_name_the_parameter(cube, cube_shape):
    with pytest.raises(orrery.Error, match=re.escape("points must have shape (n, 3), got (4, 2)")):
        orrery.enclosing_sphere(np.zeros((4, 2)))
    with pytest.raises(orrery.Error, match=re.escape("origin must have shape (3,), got (2,)")):
        orrery.raycast(cube_shape, (0, 0), (0, 0, 1))
    with pytest.raises(orrery.Error, match="directions must have 4 rows, as origins does, got 5"):
        orrery.raycast_batch(cube_shape, np.ones((4, 3)), np.ones((5, 3)))
    with pytest.raises(TypeError, match=r"points must be an array of real numbers.*complex128"):
        orrery.enclosing_sphere(np.zeros((4, 3), complex))
    with pytest.raises(TypeError, match="points must have no masked elements"):
        orrery.enclosing_sphere(np.ma.masked_greater(cube.vertices, 0))
    with pytest.raises(TypeError, match="incompatible function arguments"):
        orrery.cover("model.obj", 4)
    with pytest.raises(orrery.Error, match="points must be a rectangular array"):
        orrery.enclosing_sphere([[1, 2, 3], [1, 2]])
    with pytest.raises(TypeError, match="faces must be an array of integers"):
        orrery.Model(cube.vertices, cube.faces + 0.5)
    with pytest.raises(orrery.Error, match=r"method must be one of \['exact', .*got \"best\""):
        orrery.enclosing_sphere(cube.vertices, "best")
    with pytest.raises(orrery.Error, match=r"point 2\b"):
        orrery.enclosing_sphere([[0, 0, 0], [1, 1, 1], [0, np.nan, 0]])


def test_field_views_are_read_only_and_keep_their_owner_alive(torus):
    model = orrery.Model(torus.vertices, torus.faces)
    positions = model.meshes[0].positions
    assert np.shares_memory(positions, model.meshes[0].positions)
    with pytest.raises(ValueError, match="WRITEABLE"):
        positions.flags.writeable = True
    with pytest.raises(AttributeError):
        model.meshes = []
    del model
    gc.collect()
    replacements = [orrery.Model(torus.vertices + 1, torus.faces) for _ in range(10)]
    assert not any(np.shares_memory(positions, other.meshes[0].positions) for other in replacements)
    np.testing.assert_array_equal(positions, torus.vertices.astype(np.float32))


def test_batch_fields_outlive_their_result(cube_shape):
    points = orrery.raycast_batch(cube_shape, np.tile([0.5, 0.25, 5], (100, 1)), (0, 0, -1)).point
    gc.collect()
    orrery.raycast_batch(cube_shape, np.zeros((100, 3)), (1, 0, 0))
    np.testing.assert_array_equal(points, np.tile([0.5, 0.25, 1], (100, 1)))


def test_large_results_reuse_only_memory_that_no_array_views(arm):
    kinematics = orrery.Kinematics(arm)
    configurations = kinematics.sample_configurations(30_000)
    last_poses = kinematics.compute_link_poses_batch(configurations)[-1]
    expected = last_poses.copy()
    addresses = set()
    for _ in range(5):
        poses = kinematics.compute_link_poses_batch(configurations[::-1])
        addresses.add(poses.ctypes.data)
        np.testing.assert_array_equal(poses[0], expected)
    assert len(addresses) == 2
    np.testing.assert_array_equal(last_poses, expected)


def test_large_result_owns_its_memory():
    matrices = orrery.to_matrices(np.tile([1, 2, 3, 0, 0, 0, 1], (40_000, 1)))
    matrices.resize((80_000, 4, 4), refcheck=False)
    assert (matrices[39_999, 1, 3], matrices[-1].any()) == (2, False)


@pytest.mark.parametrize("count", [0, 3, 70_001])
def test_hit_arrays_outlive_their_result_and_do_not_overlap(cube_shape, count):
    hits = orrery.raycast_batch(cube_shape, np.tile([0.5, 0, 5], (count, 1)), (0, 0, -1))
    assert hits.t is hits.t
    hits.point[:] = hits.piece[:] = 0
    t, normal, hit = hits.t, hits.normal, hits.hit
    del hits
    orrery.raycast_batch(cube_shape, np.tile([0.5, 0, 5], (count, 1)), (0, 0, 1))
    assert (t.shape, normal.shape, hit.sum()) == ((count,), (count, 3), count)
    np.testing.assert_allclose(t, 4)
    np.testing.assert_allclose(normal - (0, 0, 1), 0, atol=1e-12)
