"""Bounding spheres, rays and containment, beside C++ and trimesh."""

import os
from pathlib import Path

import numpy as np
import trimesh
from measurement import NATIVE, Report, bind_native, repeat_call
from numpy.typing import NDArray

import orrery

BATCH_SIZES = (100, 200_000)
# trimesh's own ray caster needs gigabytes for more.
MAX_PEER_BATCH_SIZE = 200_000 if trimesh.ray.has_embree else 100
TRIMESH = "trimesh with Embree" if trimesh.ray.has_embree else "trimesh"


def make_rays(sphere: orrery.Sphere, count: int, is_coherent: bool) -> NDArray[np.float64]:
    """Return rows with the layout of DRay: a camera's scanlines, or random chords of `sphere`."""
    rng = np.random.default_rng(1)
    if is_coherent:
        side = int(np.ceil(np.sqrt(count)))
        rows, columns = np.divmod(np.arange(count), side)
        origins = np.tile([0.1, 0.2, 3], (count, 1))
        targets = np.column_stack([columns / side - 0.5, rows / side - 0.5, np.zeros(count)])
    else:
        origins = trimesh.unitize(rng.normal(size=(count, 3))) * 1.5
        targets = rng.uniform(-0.5, 0.5, (count, 3))
    directions = trimesh.unitize(targets - origins)
    return np.column_stack([sphere.center + sphere.radius * origins, directions, np.full(count, np.inf)])


def time_bounding_sphere(report: Report, name: str, points: NDArray[np.float64]) -> None:
    peer_radius = trimesh.nsphere.minimum_nsphere(points)[1]
    report.check_result(
        orrery.enclosing_sphere(points).radius <= peer_radius * (1 + 3e-6), f"the sphere of {name}"
    )
    peers = {
        "C++": bind_native("run_enclosing_sphere", points),
        "trimesh": repeat_call(lambda: trimesh.nsphere.minimum_nsphere(points)),
    }
    report.time_and_add_rows(
        "enclosing-sphere", f"{name}, {len(points)} points", 1, lambda: orrery.enclosing_sphere(points), peers
    )


def time_ray_batch(
    report: Report, name: str, mesh: trimesh.Trimesh, shape: orrery.Shape, rays: NDArray[np.float64]
) -> None:
    origins, directions = rays[:, :3].copy(), rays[:, 3:6].copy()
    peers = {"C++": bind_native("run_raycast_batch", rays)}
    if len(rays) <= MAX_PEER_BATCH_SIZE:
        peers[TRIMESH] = repeat_call(lambda: mesh.ray.intersects_first(origins, directions))
        agrees = orrery.raycast_batch(shape, origins, directions).hit == (
            mesh.ray.intersects_first(origins, directions) >= 0
        )
        report.check_result(agrees.mean() > 0.999, f"the hits of {name}")
    report.time_and_add_rows(
        "ray-batch", name, len(rays), lambda: orrery.raycast_batch(shape, origins, directions).piece, peers
    )


def time_containment(
    report: Report, name: str, mesh: trimesh.Trimesh, shape: orrery.Shape, count: int
) -> None:
    points = np.random.default_rng(2).uniform(*mesh.bounds, (count, 3))
    peers = {"C++": bind_native("run_contains", points)}
    if count <= MAX_PEER_BATCH_SIZE:
        peers[TRIMESH] = repeat_call(lambda: mesh.contains(points))
        agrees = orrery.contains_batch(shape, points) == mesh.contains(points)
        report.check_result(agrees.mean() > 0.999, f"containment in {name}")
    report.time_and_add_rows(
        "contains-batch",
        f"{name}, {count} points",
        count,
        lambda: orrery.contains_batch(shape, points),
        peers,
    )


def time_scalar_queries(report: Report, name: str, mesh: trimesh.Trimesh, shape: orrery.Shape) -> None:
    rays = make_rays(shape.bounds(), 200, is_coherent=False)
    pairs = [(ray[:3], ray[3:6]) for ray in rays]
    peer = repeat_call(
        lambda: [mesh.ray.intersects_first([origin], [direction]) for origin, direction in pairs]
    )
    report.time_and_add_rows(
        "raycast",
        name,
        len(rays),
        lambda: [orrery.raycast(shape, origin, direction) for origin, direction in pairs],
        {"C++": bind_native("run_raycast", rays), TRIMESH: peer},
    )
    points = np.random.default_rng(2).uniform(*mesh.bounds, (200, 3))
    tuples = [tuple(point) for point in points.tolist()]
    report.time_and_add_rows(
        "contains",
        name,
        len(points),
        lambda: [orrery.contains(shape, point) for point in tuples],
        {"C++": bind_native("run_contains", points)},
    )


def run_mesh_rows(report: Report, file: Path) -> None:
    model = orrery.read_model(file)
    flat_mesh, shape = orrery.flatten(model), orrery.collision_shape(model)
    mesh = trimesh.Trimesh(flat_mesh.positions, flat_mesh.triangles)
    NATIVE.load_shape(os.fsencode(file))
    time_bounding_sphere(report, file.stem, np.ascontiguousarray(flat_mesh.positions, np.float64))
    for count in BATCH_SIZES:
        for is_coherent in (False, True):
            name = f"{file.stem}, {count} {'camera' if is_coherent else 'scattered'} rays"
            time_ray_batch(report, name, mesh, shape, make_rays(shape.bounds(), count, is_coherent))
        time_containment(report, file.stem, mesh, shape, count)
    time_scalar_queries(report, file.stem, mesh, shape)
