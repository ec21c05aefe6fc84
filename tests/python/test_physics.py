"""Stepping a world, against predicted motion."""

import numpy as np
import pytest

import orrery
from orrery import Shape


@pytest.fixture
def world():
    world = orrery.World()
    world.add(Shape.box((20, 1, 20)), type="fixed", position=(0, -0.5, 0))
    return world


def test_free_fall():
    world = orrery.World(gravity=(0, 0, -2), step=0.01)
    body = world.add(Shape.sphere(0.5), velocity=(3, 0, 0), angular_velocity=(0, 0, np.pi), mass=4)
    world.step(50)
    np.testing.assert_allclose(world.velocity(body), (3, 0, -1), atol=1e-5)
    np.testing.assert_allclose(
        world.poses([body]), [(1.5, 0, -0.25, 0, 0, np.sqrt(0.5), np.sqrt(0.5))], atol=2e-3
    )
    world.add_impulse(body, (0, 8, 0))
    world.add_force(body, (400, 0, 0))
    assert world.advance(0.015) == 1
    np.testing.assert_allclose(world.velocity(body), (4, 2, -1.02), atol=1e-5)


def test_landing_events_and_queries(world):
    ball = world.add(Shape.sphere(0.5), position=(0, 1, 0), layers=2)
    events = []
    for _ in range(120):
        world.step()
        events += world.events()
    assert [event.kind for event in events] == [orrery.Event.Kind.contact_began]
    assert ball in {events[0].a, events[0].b}
    assert world.pose(ball).position[1] == pytest.approx(0.5, abs=2e-3)
    assert (world.awake(ball), len(world.touches(ball))) == (False, 1)
    hit = world.raycast((0, 5, 0), (0, -1, 0))
    assert (hit.body, hit.t) == (ball, pytest.approx(4, abs=2e-3))
    assert world.raycast((0, 5, 0), (0, -1, 0), mask=1).t == pytest.approx(5)
    assert world.sweep(Shape.sphere(1), (0, 4, 0), (0, -4, 0)).t == pytest.approx(0.5, abs=1e-3)
    assert world.overlap(Shape.sphere(0.1), (0, 1, 0)) == [ball]
    world.remove(ball)
    assert (ball in world, world.size) == (False, 1)
    with pytest.raises(orrery.Error, match="body"):
        world.pose(ball)


def test_hinge_motor_stops_at_limit():
    world = orrery.World()
    wheel = world.add(Shape.cylinder(0.5, 0.1))
    joint = world.join(
        None, wheel, type="hinge", limits=(-1, 1.5), motor=orrery.Motor(speed=1, max_torque=1000)
    )
    world.step(60)
    assert world.joint_position(joint) == pytest.approx(1, abs=0.02)
    world.step(60)
    assert world.joint_position(joint) == pytest.approx(1.5, abs=0.02)
    assert world.joint_force(joint).force[1] == pytest.approx(9.81 * world.mass(wheel), rel=0.01)


def test_decomposed_model_rests_on_its_surface(world, torus):
    model = orrery.Model(torus.vertices, torus.faces)
    collider = orrery.Collider.from_hulls(orrery.decompose_convex(model, 4), model)
    assert collider.mass.volume == pytest.approx(torus.volume, rel=0.03)
    body = world.add(collider, position=(0, 1, 0), rotation=(1, 0, 0, 1))
    world.step(120)
    assert world.pose(body).position[1] == pytest.approx(0.3, abs=0.02)


def test_hull_collider_is_at_a_model_far_from_the_origin(torus):
    center = np.array([1e6, 2e6, 3e6])
    model = orrery.Model(torus.vertices + center, torus.faces)
    hulls = orrery.decompose_convex(model, 4)
    assert hulls.origin.all()
    for collider in (orrery.Collider.from_hulls(hulls), orrery.Collider.from_hulls(hulls, model)):
        np.testing.assert_allclose(collider.mass.center - center, 0, atol=0.1)
    assert collider.mass.volume == pytest.approx(torus.volume, rel=0.03)


@pytest.mark.parametrize(
    ("scale", "offset", "cause"),
    [
        (1.1, 0, "do not contain its vertex"),
        (1, 0.1, "do not contain its vertex"),
        (0.9, 0, "extend .* beyond it"),
    ],
)
def test_hull_collider_rejects_another_model(cube, scale, offset, cause):
    hulls = orrery.decompose_convex(cube.vertices, cube.faces)
    with pytest.raises(orrery.Error, match=f"hulls were not made from model: they {cause}"):
        orrery.Collider.from_hulls(hulls, orrery.Model(cube.vertices * scale + offset, cube.faces))


def test_hull_collider_rejects_a_model_with_the_same_convex_hull(torus):
    # One more triangle spans the hole, and has a vertex at its centre.
    filled = orrery.Model([*torus.vertices, (0, 0, 0)], [*torus.faces, (0, 1, len(torus.vertices))])
    with pytest.raises(orrery.Error, match="do not contain its vertex"):
        orrery.Collider.from_hulls(orrery.decompose_convex(torus.vertices, torus.faces, 8), filled)


def test_compound_mass():
    collider = orrery.Collider([(Shape.box((1, 1, 1)), None), (Shape.box((3, 1, 1)), (2, 0, 0))])
    assert collider.mass.volume == pytest.approx(4)
    np.testing.assert_allclose(collider.transformed((0, 1, 0)).mass.center, (1.5, 1, 0), atol=1e-12)
