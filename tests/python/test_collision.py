"""Shapes and their queries, against analytic results."""

import numpy as np
import pytest

import orrery
from orrery import Shape


def intersect_cube(origins, directions):
    """Return the first t at which each ray crosses the surface of the cube, by the slab method."""
    bounds = np.stack([(-1 - origins) / directions, (1 - origins) / directions])
    entry, exit_ = bounds.min(axis=0).max(axis=1), bounds.max(axis=0).min(axis=1)
    return np.where((entry <= exit_) & (exit_ >= 0), np.where(entry >= 0, entry, exit_), np.inf)


@pytest.mark.parametrize("ray_count", [0, 1, 7, 5000])
@pytest.mark.parametrize("offset", [0, 6.4e6])
def test_ray_batch_matches_slab_method(cube, rng, ray_count, offset):
    shape = Shape.mesh(cube.vertices + offset, cube.faces)
    origins = rng.normal(size=(ray_count, 3)) * 2 + offset
    directions = rng.normal(size=(ray_count, 3))
    max_t = rng.uniform(0, 4, ray_count)
    expected_t = intersect_cube(origins - offset, directions)
    expected_t[expected_t > max_t] = np.inf

    hits = orrery.raycast_batch(shape, origins, directions, max_t)
    np.testing.assert_allclose(hits.t, expected_t, rtol=1e-7)
    is_hit = np.isfinite(expected_t)
    np.testing.assert_array_equal(hits.hit, is_hit)
    np.testing.assert_array_equal(orrery.intersects_batch(shape, origins, directions, max_t), is_hit)
    expected_points = origins[is_hit] + hits.t[is_hit, None] * directions[is_hit]
    np.testing.assert_allclose(hits.point[is_hit], expected_points, rtol=0, atol=1e-8)
    np.testing.assert_allclose(
        np.abs(hits.normal[is_hit]), np.abs(cube.face_normals[hits.piece[is_hit]]), atol=1e-12
    )
    assert (hits.piece[~is_hit] == -1).all()
    assert np.isnan(hits.point[~is_hit]).all()


def test_single_ray_and_shared_origin(cube_shape):
    hit = orrery.raycast(cube_shape, (0.5, 0, 9), (0, 0, -2), transform=(0, 0, 2))
    assert (hit.t, hit.point.tolist(), hit.normal.tolist()) == (3, [0.5, 0, 3], [0, 0, 1])
    assert orrery.raycast(cube_shape, (0, 0, 9), (0, 0, -1), max_t=7.9) is None
    assert orrery.raycast_batch(cube_shape, (0.5, 0, 0), [[1, 0, 0], [-1, 0, 0]]).t.tolist() == [0.5, 1.5]
    with pytest.raises(orrery.Error, match="direction must be nonzero"):
        orrery.raycast_batch(cube_shape, np.zeros((100, 3)), (0, 0, 0))


def test_point_queries(cube_shape, rng):
    points = rng.uniform(-2, 2, (3000, 3))
    excess = np.abs(points) - 1
    is_inside = excess.max(axis=1) < 0
    distances = np.where(is_inside, -excess.max(axis=1), np.linalg.norm(np.maximum(excess, 0), axis=1))
    np.testing.assert_array_equal(orrery.contains_batch(cube_shape, points), is_inside)
    nearest = orrery.closest_point_batch(cube_shape, points)
    np.testing.assert_allclose(nearest.distance, distances, atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(nearest.point - points, axis=1), distances, atol=1e-5)
    assert orrery.contains(cube_shape, points[0]) == is_inside[0]
    assert orrery.closest_point(cube_shape, points[9]).piece == nearest.piece[9]


@pytest.mark.parametrize(
    "make_shape",
    [
        lambda cube: Shape.sphere(1),
        lambda cube: Shape.capsule((-0.5, 0, 0), (0.5, 0, 0), 0.5),
        lambda cube: Shape.box((2, 1, 1)),
        lambda cube: Shape.cylinder(1, 3),
        lambda cube: Shape.spheres([[0.5, 0, 0, 0.5], [0, 0, 0, 0.75]]),
        lambda cube: Shape.hull(cube.vertices),
        lambda cube: Shape.mesh(cube.vertices, cube.faces),
        lambda cube: orrery.collision_shape(orrery.Model(cube.vertices, cube.faces), "hull"),
    ],
    ids=["sphere", "capsule", "box", "cylinder", "spheres", "hull", "mesh", "model"],
)
def test_pair_queries_on_shapes_that_end_at_x_equals_1(cube, make_shape):
    shape, probe = make_shape(cube), Shape.sphere(0.25)
    separation = orrery.distance(shape, None, probe, (2, 0, 0))
    assert separation.distance == pytest.approx(0.75, abs=1e-5)
    np.testing.assert_allclose([separation.on_a, separation.on_b], [(1, 0, 0), (1.75, 0, 0)], atol=1e-3)
    assert not orrery.intersects(shape, None, probe, (2, 0, 0), margin=0.74)
    assert orrery.intersects(shape, None, probe, (2, 0, 0), margin=0.76)
    contact = orrery.contacts(shape, None, probe, (1.2, 0, 0))[0]
    assert contact.depth == pytest.approx(0.05, abs=1e-5)
    np.testing.assert_allclose(contact.normal, (1, 0, 0), atol=1e-3)
    assert orrery.sweep(shape, None, probe, (2, 0, 0), (-3, 0, 0)).t == pytest.approx(0.25, abs=1e-5)


def test_interior_by_name_or_member(cube):
    assert orrery.contains(Shape.mesh(cube.vertices, cube.faces, orrery.Interior.winding), (0, 0, 0))
    assert not orrery.contains(Shape.mesh(cube.vertices, cube.faces, interior="hollow"), (0, 0, 0))
