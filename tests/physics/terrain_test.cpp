// Boxes and hulls on smooth meshes, checked with the collision layer's exact queries.
#include "physics/property_fixture.hpp"
#include "support/each_instruction_set.hpp"

namespace orrery::test {
namespace {

ON_EACH_INSTRUCTION_SET(Terrain);

/// Returns `geometry` with its own vertices for each triangle, and every third triangle flipped.
Shape make_triangle_soup(const MeshGeometry& geometry) {
  std::vector<glm::vec3> corners;
  for (std::size_t index = 0; const glm::uvec3& triangle : geometry.triangles) {
    for (const int corner : {0, index % 3 == 0 ? 2 : 1, index % 3 == 0 ? 1 : 2})
      corners.push_back(geometry.positions[triangle[corner]]);
    ++index;
  }
  return Shape::mesh(TriangleView(corners), Interior::hollow);
}

/// Returns the signed distance from `ground` up to `body`, which has `shape`, if that is within
/// `max_distance`.
double measure_gap(const World& world, Body body, const Shape& shape, const Shape& ground,
                   double max_distance) {
  Transform lifted = world.pose(body);
  lifted.position.y += max_distance;
  return distance(shape, lifted, ground, {}).distance - max_distance;
}

// A slab rests on the peaks and ridges between its corners, and a small hull on the faces.
TEST_P(Terrain, BodyRestsOnSurface) {
  for_each_trial(19, [](Trial& trial) {
    const double size = trial.size;
    const Shape ground = make_triangle_soup(make_heightfield(48, 12, [](double x, double z) {
                           return 0.03 * std::sin(3 * x) * std::sin(2.5 * z);
                         })).scaled(glm::dvec3(size));
    trial.world.add(ground, {.type = BodyType::fixed});
    const std::array shapes{Shape::box(size * glm::dvec3(3, 0.2, 2.5)),
                            Shape::box(size * glm::dvec3(4, 0.15, 0.15)),
                            make_shape(make_random_hull(trial.random)).scaled(glm::dvec3(size))};
    const Shape& shape = shapes[trial.index % 3];
    const Body body =
        trial.world.add(shape, {.position = size * (y_axis + 0.2 * trial.random.in_cube()),
                                .rotation = glm::angleAxis(trial.random.uniform(0, pi), y_axis)});
    for (int step = 0; step < trial.count_steps(30 * trial.get_fall_time()) && trial.world.awake(body);
         ++step) {
      trial.world.step();
      ASSERT_GT(measure_gap(trial.world, body, shape, ground, 0.05 * size), -0.01 * size) << "step " << step;
    }
    EXPECT_NEAR(measure_gap(trial.world, body, shape, ground, 0.05 * size), 0, 0.002 * size);
  });
}

TEST_P(Terrain, StickDoesNotSinkIntoMesh) {
  World world;
  world.add(make_flat_mesh(20), {.type = BodyType::fixed});
  const Body stick = world.add(Shape::box({0.4, 0.04, 0.08}), {.position = {0.3, 0.1, 0.2}});
  simulate_for(world, 2);
  EXPECT_GE(world.pose(stick).position.y, 0.02);
  EXPECT_LT(world.pose(stick).position.y, 0.02 + 3e-4);
}

// The planes of the triangles under the plank's ends pass above its centre.
TEST_P(Terrain, PlankPressedIntoHillIsPushedUp) {
  const Shape hill =
      make_shape(make_heightfield(16, 8, [](double x, double z) { return -0.02 * (x * x + 8 * z * z); }));
  for_each_trial(8, [&](Trial& trial) {
    trial.world.add(hill, {.type = BodyType::fixed});
    const glm::dvec3 position(trial.random.uniform(-0.1, 0.1), 0.01, 0);
    const Body plank = trial.world.add(Shape::box({2, 0.02, 0.15}), {.position = position});
    simulate_for(trial.world, 0.2);
    trial.world.set_pose(
        plank, {position - 0.002 * y_axis, glm::angleAxis(trial.random.uniform(0.03, 0.06), z_axis)});
    simulate_for(trial.world, 1);
    EXPECT_GT(trial.get_position(plank).y, 0.005);
  });
}

// The normal is that of the slab's face, and not of a triangle beside the peak.
TEST_P(Terrain, FrictionlessSlabBalancesOnPeak) {
  World world;
  const auto get_height = [](double x, double z) { return -0.04 * (std::abs(x) + std::abs(z)); };
  world.add(make_shape(make_heightfield(16, 8, get_height)), {.type = BodyType::fixed, .friction = 0});
  const Body slab =
      world.add(Shape::box({2, 0.2, 2}), {.position = {0, 0.1, 0}, .lock_rotation = glm::bvec3(true)});
  simulate_for(world, 1);
  EXPECT_LT(glm::distance(world.pose(slab).position, glm::dvec3(0, 0.1, 0)), 1e-3);
}

// The body's centre is above the plane of the roof, and its lower end is under the roof.
TEST_P(Terrain, RodUnderEdgeOfRoofIsNotPulledThrough) {
  World world({.gravity = glm::dvec3(0)});
  world.add(make_shape(make_heightfield(40, 4, [](double /*x*/, double /*z*/) { return 0; })),
            {.type = BodyType::fixed});
  const Transform pose{{2.5, 0.02, 0}, glm::angleAxis(0.15, z_axis)};
  const Body rod =
      world.add(Shape::box({4, 0.05, 0.05}), {.position = pose.position, .rotation = pose.rotation});
  simulate_for(world, 0.5);
  EXPECT_LT(glm::distance(world.pose(rod).position, pose.position), 1e-6);
}

}  // namespace
}  // namespace orrery::test
