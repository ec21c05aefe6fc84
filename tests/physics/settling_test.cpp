// Bodies come to rest, close to the surface that supports them.
#include <orrery/assets/generate.hpp>

#include "physics/physics_fixture.hpp"

namespace orrery::test {
namespace {

// The contact moves around the rim by several vertices in each step.
TEST(Settling, WobblingDrumStaysAboveFloor) {
  constexpr int side_count = 48;
  std::vector<glm::vec3> vertices;
  for (int side = 0; side < side_count; ++side) {
    const double angle = 2 * pi * side / side_count;
    for (const double y : {-1, 1}) vertices.emplace_back(0.8 * std::cos(angle), y, 0.8 * std::sin(angle));
  }
  for (const Shape& floor : {Shape::box({40, 1, 40}).translated({0, -0.5, 0}), make_flat_mesh(20)}) {
    World world;
    world.add(floor, {.type = BodyType::fixed});
    const Body drum = world.add(Shape::hull(vertices), {.position = {0, 1.1, 0},
                                                        .rotation = glm::angleAxis(0.1, x_axis),
                                                        .angular_velocity = {0, 0.3, 0.6}});
    simulate_for(world, 1);
    double min_height = 0;
    for (int step = 0; step < 900 && world.awake(drum); ++step) {
      world.step();
      const Transform pose = world.pose(drum);
      for (const glm::vec3& vertex : vertices) min_height = std::min(min_height, pose(vertex).y);
    }
    EXPECT_FALSE(world.awake(drum));
    EXPECT_GT(min_height, -1e-4);
  }
}

// The hull lies across two nearly coplanar faces, and its manifold has the vertices of only one.
TEST(Settling, HullStopsRockingOnDynamicSupport) {
  for (const int seed : {0, 900}) {
    Random random(seed);
    World world;
    world.add(Shape::box({40, 1, 40}), {.type = BodyType::fixed, .position = {0, -0.5, 0}});
    world.add(Shape::hull(make_box({12, 0.3, 12}).positions), {.position = {0, 0.15, 0}});
    const BodyOptions options{.position = y_axis + glm::dvec3(1, 0, 1) * random.in_cube() * 1.5,
                              .rotation = random.rotation()};
    world.add(make_shape(make_random_hull(random, 32, {0.5, 0.4, 0.5})), options);
    simulate_for(world, 15);
    EXPECT_EQ(world.awake_count(), 0) << seed;
  }
}

// Each ring touches the next with dozens of redundant points.
TEST(Settling, StackOfRingsSleepsInPlace) {
  constexpr int side_count = 16;
  std::vector<Collider::Part> parts;
  for (int side = 0; side < side_count; ++side) {
    std::vector<glm::vec3> vertices;
    for (int vertex = 0; vertex < 8; ++vertex) {
      const double angle = 2 * pi * (side + vertex % 2) / side_count;
      const double radius = vertex / 2 % 2 == 0 ? 0.43 : 0.5;
      vertices.emplace_back(radius * std::cos(angle), vertex < 4 ? 0 : 0.5, radius * std::sin(angle));
    }
    parts.push_back({Shape::hull(vertices), {}});
  }
  const Collider ring(parts);
  for (int trial = 0; trial < 4; ++trial) {
    World world;
    world.add(Shape::box({40, 1, 40}), {.type = BodyType::fixed, .position = {0, -0.5, 0}});
    Body top;
    for (int level = 0; level < 4; ++level)
      top = world.add(ring, {.position = {0.001 * trial * level, 0.01 + 0.52 * level, 0},
                             .rotation = glm::angleAxis(0.7 * trial * level, y_axis)});
    simulate_for(world, 3);
    EXPECT_EQ(world.awake_count(), 0) << trial;
    EXPECT_LT(glm::distance(world.pose(top).position, glm::dvec3(0.003 * trial, 1.5, 0)), 0.002) << trial;
  }
}

TEST(Settling, SmallCubesSinkInProportionToSize) {
  World world;
  world.add(Shape::box({40, 1, 40}), {.type = BodyType::fixed, .position = {0, -0.5, 0}});
  for (const double size : {0.002, 0.01, 0.03, 0.06}) {
    const Body body = world.add(Shape::box(glm::dvec3(size)), {.position = {100 * size, size / 2, 0}});
    simulate_for(world, 1);
    EXPECT_NEAR(world.pose(body).position.y, size / 2, 0.002 * size) << size;
  }
}

}  // namespace
}  // namespace orrery::test
