// Continuous collision: fast bodies must not tunnel through thin obstacles.
#include "physics/physics_fixture.hpp"

namespace orrery::test {
namespace {

using Continuous = PhysicsFixture;

TEST_F(Continuous, ProjectilesStopAtThinWall) {
  const std::array sphere_set{DSphere{{0, 0, 0}, 0.01}, DSphere{{0.02, 0, 0}, 0.008}};
  Random random(1);
  for (const Shape& wall : {Shape::box({40, 0.002, 40}), make_flat_mesh(8)}) {
    for (const Shape& projectile : {Shape::sphere(0.01), Shape::box({0.02, 0.01, 0.03}),
                                    Shape::capsule({}, 0.3 * y_axis, 0.005), Shape::spheres(sphere_set)}) {
      for (int trial = 0; trial < 12; ++trial) {
        world = World({.gravity = {}});
        world.add(wall, {.type = trial % 2 == 0 ? BodyType::fixed : BodyType::kinematic});
        const double speed = trial < 8 ? 200 : 25;
        const Body body =
            world.add(projectile, {.position = random.uniform(0.5, 9) * y_axis,
                                   .rotation = random.rotation(),
                                   .velocity = speed * glm::normalize(0.02 * random.in_cube() - y_axis)});
        for (int step = 0; step < 40; ++step) {
          world.step();
          ASSERT_GT(projectile.bounds(world.pose(body)).center.y, 0) << "trial " << trial;
        }
        EXPECT_TRUE(projectile.kind() != Shape::Kind::sphere || std::abs(world.velocity(body).y) < 0.1);
      }
    }
  }
}

// The small sphere is at rest when the step begins, so it has no speculative contact with the wall.
TEST_F(Continuous, SphereAcceleratedWithinStepStopsAtWall) {
  world.set_gravity({});
  world.add(Shape::box({0.01, 9, 9}), {.type = BodyType::fixed, .position = 1.0 * x_axis});
  const Body small_sphere = world.add(Shape::sphere(0.02));
  world.add(Shape::sphere(0.5), {.position = -0.53 * x_axis, .velocity = 100.0 * x_axis, .restitution = 1});
  simulate_for(world, 0.5);
  EXPECT_LT(get_position(small_sphere).x, 1);
}

// The plank's core sphere passes between the two bars, and only its ends hit them.
TEST_F(Continuous, PlankStopsAtTwoBars) {
  for (const double bar_length : {0.1, 20.0}) {
    for (const double speed : {15, 40, 100, 300}) {
      for (int trial = 0; trial < 8; ++trial) {
        world = World({.gravity = {}});
        for (const double x : {-0.7, 0.7})
          world.add(Shape::box({0.05, 0.05, bar_length}), {.type = BodyType::fixed, .position = x * x_axis});
        const Body plank = world.add(Shape::box({2, 0.04, 0.3}),
                                     {.position = (2 + 0.23 * trial) * y_axis, .velocity = -speed * y_axis});
        simulate_for(world, 0.4);
        ASSERT_GT(get_position(plank).y, 0)
            << "bar_length " << bar_length << ", speed " << speed << ", trial " << trial;
      }
    }
  }
}

TEST_F(Continuous, OffsetKinematicPaddleHitsSphere) {
  constexpr double arm_length = 3;
  const std::array paddle{Collider::Part{Shape::box({0.3, 0.3, 0.02}), {arm_length * x_axis}}};
  for (int trial = 0; trial < 8; ++trial) {
    const double angular_speed = 3 + 0.15 * trial;
    world = World({.gravity = {}});
    world.add(Collider(paddle), {.type = BodyType::kinematic, .angular_velocity = angular_speed * y_axis});
    const Body small_sphere = world.add(Shape::sphere(0.02), {.position = -arm_length * z_axis});
    simulate_for(world, 0.7);
    EXPECT_NEAR(world.velocity(small_sphere).x, -arm_length * angular_speed, 1)
        << "angular_speed " << angular_speed;
  }
}

TEST_F(Continuous, CompoundWithThinPartsStopsAtThinWall) {
  Random random(12);
  for (int trial = 0; trial < 200; ++trial) {
    world = World({.gravity = {}});
    world.add(Shape::box({0.005, 400, 400}), {.type = BodyType::fixed});
    const double half_length = random.uniform(0.1, 0.5);
    const Shape end_shape = trial % 2 == 0 ? Shape::sphere(0.02) : Shape::box(glm::dvec3(0.04));
    const std::vector<Collider::Part> parts{
        {end_shape, {-half_length * x_axis}},
        {end_shape, {half_length * x_axis}},
        {Shape::capsule(-half_length * x_axis, half_length * x_axis, 0.003)}};
    const Body body = world.add(Collider(parts), {.position = {-random.uniform(2, 6), 0, 0},
                                                  .rotation = random.rotation(),
                                                  .velocity = 200.0 * x_axis,
                                                  .angular_velocity = 10.0 * random.in_sphere()});
    simulate_for(world, 0.25);
    for (const Collider::Part& part : parts)
      EXPECT_LT(world.pose(body)(part.at.position).x, 0) << "trial " << trial;
  }
}

/// Returns a compound of `side_count` x `side_count` thin, square tiles in the plane x = 0.
Collider make_tiled_plate(int side_count, double tile_width) {
  std::vector<Collider::Part> tiles(static_cast<std::size_t>(side_count) * side_count,
                                    {Shape::box({0.01, tile_width, tile_width})});
  for (int i = 0; i < side_count * side_count; ++i)
    tiles[i].at.position =
        tile_width * glm::dvec3(0, i % side_count - side_count / 2, i / side_count - side_count / 2);
  return Collider(tiles);
}

TEST_F(Continuous, LargeCompoundStopsAtTiledWall) {
  const Collider wall = make_tiled_plate(21, 1);
  const Collider projectile = make_tiled_plate(5, 0.05);
  Random random(13);
  for (int trial = 0; trial < 50; ++trial) {
    world = World({.gravity = {}});
    const Transform wall_pose{50.0 * random.in_cube(), random.rotation()};
    world.add(wall,
              {.type = BodyType::fixed, .position = wall_pose.position, .rotation = wall_pose.rotation});
    const glm::dvec3 normal = wall_pose.rotation * x_axis;
    const Body body = world.add(projectile, {.position = wall_pose(4.0 * random.in_cube() - 6.0 * x_axis),
                                             .rotation = random.rotation(),
                                             .velocity = 200.0 * normal});
    simulate_for(world, 0.1);
    EXPECT_LT(glm::dot(get_position(body) - wall_pose.position, normal), 0) << "trial " << trial;
  }
}

}  // namespace
}  // namespace orrery::test
