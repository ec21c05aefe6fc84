// What holds for a few bodies also holds when they are part of an island of hundreds.
#include "physics/property_fixture.hpp"

#include <ranges>

namespace orrery::test {
namespace {

/// Adds a row of `count` touching dynamic cubes of 1 m, on a static floor. The top face of the
/// first is centred on the origin.
void add_pavement(World& world, int count, double mass) {
  world.add(Shape::box({2 * count + 20, 1, 20}), {.type = BodyType::fixed, .position = -1.5 * y_axis});
  const Collider cube(Shape::box({1, 1, 1}));
  for (int index = 0; index < count; ++index) world.add(cube, {.position = {-index, -0.5, 0}, .mass = mass});
}

/// Adds a stepped pyramid of 355 crates of 10 kg on the plane y = 0. Its top is 2 m wide, at y = 2.4.
std::vector<Body> add_crate_pyramid(World& world) {
  const Collider crate(Shape::box(glm::dvec3(0.4)));
  std::vector<Body> crates;
  for (int layer = 0; layer < 6; ++layer) {
    const int side_count = 10 - layer;
    for (int index = 0; index < side_count * side_count; ++index) {
      const glm::dvec2 xz =
          0.41 * (glm::dvec2(glm::ivec2(index % side_count, index / side_count)) - (side_count - 1) / 2.0);
      crates.push_back(world.add(crate, {.position = {xz.x, 0.2 + 0.4 * layer, xz.y}, .mass = 10}));
    }
  }
  return crates;
}

/// Returns a size for bodies that stand on cubes of 1 m.
double draw_small_size(Trial& trial) { return trial.random.log_uniform(0.01, 0.3); }

TEST(LargeIsland, HeavyBodyDoesNotPressLightOneIntoItsSupport) {
  for_each_trial(4, [](Trial& trial) {
    const double size = trial.size = draw_small_size(trial);
    const double thickness = std::max(size * trial.random.log_uniform(0.05, 0.5), min_size);
    const double drop_height = trial.index % 2 == 0 ? 0 : size * trial.random.log_uniform(0.1, 5);
    add_pavement(trial.world, 400, 1000);
    const Body light = trial.world.add(Shape::box({1.5 * size, thickness, 1.5 * size}),
                                       {.position = thickness / 2 * y_axis, .mass = 1});
    const glm::dvec3 rest_position(0.1 * size, thickness + size / 2, 0);
    const Body heavy = trial.world.add(
        trial.draw_shape(), {.position = rest_position + drop_height * y_axis, .mass = max_mass_ratio});
    const int landing_step = trial.count_steps(std::sqrt(2 * drop_height / gravity));
    for (int step = 0; step < landing_step + 20; ++step) {
      trial.world.step();
      if (step < landing_step) continue;
      ASSERT_NEAR(trial.get_position(heavy).y - trial.get_position(light).y, (thickness + size) / 2,
                  0.05 * thickness)
          << "step " << step - landing_step;
      // The cube itself sinks into the floor.
      ASSERT_NEAR(trial.get_position(light).y, thickness / 2, 0.03 * thickness + 1e-3);
    }
  });
}

TEST(LargeIsland, StackStands) {
  for_each_trial(2, [](Trial& trial) {
    const double size = draw_small_size(trial);
    constexpr int count = 20;
    add_pavement(trial.world, 300, 1000);
    const Collider block(Shape::box(glm::dvec3(size)));
    Body top;
    glm::dvec3 position;
    for (int i = 0; i < count; ++i) {
      position = size * (0.02 * glm::dvec3(1, 0, 1) * trial.random.in_cube() + (i + 0.5) * y_axis);
      top = trial.world.add(block, {.position = position});
    }
    simulate_for(trial.world, 30 * std::sqrt(size / gravity));
    EXPECT_LT(glm::distance(trial.get_position(top), position), 0.01 * count * size) << "size " << size;
  });
}

// The chain hangs from a dynamic post, so no joint anchors the island.
TEST(LargeIsland, ChainWithHeavyEndKeepsItsLength) {
  for_each_trial(2, [](Trial& trial) {
    World& world = trial.world;
    const double length = draw_small_size(trial);
    constexpr int link_count = 8;
    add_pavement(world, 400, 1e5);
    std::vector bodies{world.add(Shape::box({1, 1, 1}), {.position = 0.5 * y_axis, .mass = 1e5})};
    for (int i = 0; i <= link_count; ++i) {
      const glm::dvec3 anchor(i * length, 1, 0);
      const Shape shape = i < link_count
                              ? Shape::capsule(0.2 * length * x_axis, 0.8 * length * x_axis, length / 8)
                              : Shape::sphere({0.5 * length * x_axis, length / 2});
      bodies.push_back(world.add(
          shape, {.position = anchor, .mass = i < link_count ? 1 : max_mass_ratio, .filter = {.mask = 0}}));
      world.join(bodies[i], bodies[i + 1], {.anchor = anchor});
    }
    double min_height = 1;
    for (int step = 0; step < trial.count_steps(3 * std::sqrt(link_count * length / gravity)); ++step) {
      world.step();
      min_height = std::min(min_height, trial.get_position(bodies.back()).y);
      for (const auto [upper, lower] : bodies | std::views::drop(1) | std::views::pairwise) {
        ASSERT_LT(glm::distance(world.pose(upper)(length * x_axis), trial.get_position(lower)), 0.01 * length)
            << "length " << length << ", step " << step;
      }
    }
    EXPECT_LT(min_height, 1 - 0.9 * link_count * length);
  });
}

TEST(LargeIsland, HeavyBlockStopsOnLayersOfLightCubes) {
  constexpr int side_count = 17;
  constexpr double rest_height = 0.54;
  World world;
  world.add(Shape::box({10, 1, 10}), {.type = BodyType::fixed, .position = -0.5 * y_axis});
  const Collider cube(Shape::box(glm::dvec3(0.1)));
  for (int index = 0; index < 4 * side_count * side_count; ++index) {
    const glm::ivec3 cell(index % side_count, index / (side_count * side_count),
                          index / side_count % side_count);
    world.add(cube, {.position = 0.1 * (glm::dvec3(cell) - glm::dvec3(8, -0.5, 8)), .mass = 1});
  }
  const Body block = world.add(
      Shape::box(glm::dvec3(0.28)),
      {.position = (rest_height + 0.08) * y_axis, .velocity = -4.0 * y_axis, .mass = max_mass_ratio});
  world.step();
  for (int step = 0; step < 10; ++step) {
    world.step();
    ASSERT_NEAR(world.pose(block).position.y, rest_height, 0.015) << "step " << step;
  }
}

TEST(LargeIsland, HeavyBlockDoesNotReboundFromPyramid) {
  for (const double mass : {300.0, 10'000.0}) {
    World world;
    world.add(Shape::box({10, 1, 10}), {.type = BodyType::fixed, .position = -0.5 * y_axis});
    const std::vector<Body> crates = add_crate_pyramid(world);
    // A damped joint elsewhere in the island does not absorb the impact.
    if (mass > 1000)
      world.join(crates[0], crates[1],
                 {.anchor = world.pose(crates[0]).position, .motor = {.max_torque = 1}});
    const Body block =
        world.add(Shape::box({1, 1, 1}), {.position = 4.0 * y_axis, .velocity = -8.0 * y_axis, .mass = mass});
    for (int step = 0; step < 14; ++step) {
      world.step();
      ASSERT_LT(world.velocity(block).y, 0.1 * 8) << "mass " << mass << ", step " << step;
    }
    EXPECT_NEAR(world.pose(block).position.y, 2.9, 0.05) << "mass " << mass;
  }
}

TEST(LargeIsland, LiftDoesNotLaunchPyramid) {
  constexpr double speed = 6;
  World world;
  const Body lift =
      world.add(Shape::box({10, 1, 10}), {.type = BodyType::kinematic, .position = -0.5 * y_axis});
  const std::vector<Body> crates = add_crate_pyramid(world);
  simulate_for(world, 0.3);
  world.set_velocity(lift, speed * y_axis);
  for (int step = 0; step < 5; ++step) {
    world.step();
    for (const Body crate : crates)
      ASSERT_NEAR(world.velocity(crate).y, speed, 0.02 * speed) << "step " << step;
  }
}

TEST(LargeIsland, ImpactPassesAlongRow) {
  // The first row rolls on a large island, and the second is one.
  for (const auto& [ball_count, cube_count] : {std::pair(5, 2100), std::pair(400, 0)}) {
    World world;
    if (cube_count > 0) {
      add_pavement(world, cube_count, 1000);
    } else {
      world.set_gravity({});
    }
    const Collider ball(Shape::sphere(0.02));
    std::vector<Body> balls;
    balls.reserve(ball_count);
    for (int i = 0; i < ball_count; ++i) {
      balls.push_back(world.add(ball, {.position = {i == 0 ? -0.02 : 0.04 * i, 0.02, 0},
                                       .velocity = i == 0 ? 0.5 * x_axis : glm::dvec3(0),
                                       .friction = 0,
                                       .restitution = 1}));
    }
    for (int step = 0; step < 4; ++step) world.step();
    for (const Body body : balls)
      ASSERT_NEAR(world.velocity(body).x, body == balls.back() ? 0.5 : 0, 5e-3) << ball_count << " balls";
  }
}

TEST(LargeIsland, LevelCubeBouncesStraightUp) {
  World world;
  add_pavement(world, 2100, 8000);
  const Body cube = world.add(Shape::box(glm::dvec3(0.2)),
                              {.position = 0.2 * y_axis, .velocity = -4.0 * y_axis, .restitution = 0.6F});
  for (int step = 0; step < 3; ++step) world.step();
  EXPECT_GT(world.velocity(cube).y, 2);
  EXPECT_LT(glm::length(world.velocity(cube) * glm::dvec3(1, 0, 1)), 1e-3);
  EXPECT_LT(glm::length(world.angular_velocity(cube)), 1e-2);
}

// A force presses a heavy cube and a light plate against a row, so the three have different substep rates.
TEST(LargeIsland, ForceBetweenSubstepRatesConservesMomentum) {
  constexpr double force = 2e4;
  constexpr int step_count = 20;
  const auto simulate = [&](int thread_count) {
    World world({.gravity = {}, .threads = thread_count});
    const Collider cube(Shape::box({1, 1, 1}));
    std::vector bodies{world.add(cube, {.position = -0.51 * x_axis, .mass = 1000}),
                       world.add(Shape::box({0.01, 1, 1}), {.position = -0.005 * x_axis, .mass = 1})};
    for (int index = 0; index < 300; ++index)
      bodies.push_back(world.add(cube, {.position = (index + 0.5) * x_axis, .mass = 1000}));
    for (int step = 0; step < step_count; ++step) {
      world.add_force(bodies[0], force * x_axis);
      world.step();
    }
    double momentum = 0;
    for (const Body body : bodies) momentum += world.mass(body) * world.velocity(body).x;
    EXPECT_NEAR(momentum / (force * step_count * world.settings().step), 1, 1e-3);
    EXPECT_NEAR(world.pose(bodies[2]).position.x - world.pose(bodies[0]).position.x, 1.01, 5e-4);
    return world.hash();
  };
  EXPECT_EQ(simulate(1), simulate(2));
}

}  // namespace
}  // namespace orrery::test
