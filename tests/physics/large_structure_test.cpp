// Compounds with many parts, and islands with many joints.
#include "physics/property_fixture.hpp"

#include <ranges>

namespace orrery::test {
namespace {

/// Returns a square plate of unit cubes with `side_count` on each side, of which the one at `tall_index` is 2
/// m tall.
Collider make_studded_plate(std::size_t side_count, std::size_t tall_index) {
  std::vector<Collider::Part> parts;
  parts.reserve(side_count * side_count);
  for (std::size_t index = 0; index < side_count * side_count; ++index) {
    parts.push_back(
        {Shape::box({1, index == tall_index ? 2 : 1, 1}), {compute_lattice_position(index, side_count, 1)}});
  }
  return Collider(parts);
}

// Only one part of each compound can touch the other.
TEST(LargeStructure, CompoundRestsOnHighestPart) {
  for_each_trial(8, [](Trial& trial) {
    World& world = trial.world;
    world.add(make_studded_plate(20, trial.random.index(400)), {.type = BodyType::fixed});
    const Body upper = world.add(make_studded_plate(22, SIZE_MAX),
                                 {.position = {0.3, 2.5, -0.2}, .lock_rotation = glm::bvec3(true)});
    simulate_for(world, 1);
    EXPECT_NEAR(trial.get_position(upper).y, 1.5, 5e-3);
  });
}

// On impact, the chain becomes part of an island of 800 bodies.
TEST(LargeStructure, WreckingChainHoldsAgainstLargeWall) {
  constexpr int link_count = 16;
  constexpr double link_length = 0.5;
  World world;
  world.add(Shape::box({100, 1, 100}), {.type = BodyType::fixed, .position = 0.5 * y_axis});
  const Collider brick(Shape::box({0.5, 0.25, 0.25}));
  for (int index = 0; index < 800; ++index) {
    const glm::dvec3 cell(index % 20, index / 40, index / 20 % 2);
    const glm::dvec3 offset(0.25 * (index / 40 % 2) - 5, 1.125, 0);
    world.add(brick, {.position = cell * glm::dvec3(0.5, 0.25, 0.25) + offset, .density = 1900});
  }
  std::vector<Body> links;
  for (int index = 0; index <= link_count; ++index) {
    const glm::dvec3 anchor(0, 11, -1 - link_length * index);
    const Shape shape = index < link_count ? Shape::capsule(-0.05 * z_axis, -0.45 * z_axis, 0.05)
                                           : Shape::sphere({-0.7 * z_axis, 0.7});
    links.push_back(world.add(shape, {.position = anchor, .mass = index < link_count ? 10 : 3000}));
    world.join(index > 0 ? links[index - 1] : Body(), links[index], {.anchor = anchor});
  }
  double max_separation = 0;
  for (int step = 0; step < 130; ++step) {
    world.step();
    for (const auto [upper, lower] : links | std::views::pairwise)
      max_separation = std::max(max_separation, glm::distance(world.pose(upper)(-link_length * z_axis),
                                                              world.pose(lower).position));
  }
  EXPECT_GT(world.awake_count(), 700);
  EXPECT_LT(max_separation, 0.01 * link_length);
}

// The net stretches when it is released, and the substep rate rises. Taking up that stretch must not throw it
// upward.
TEST(LargeStructure, HangingNetIsNotThrownUpward) {
  constexpr int row_count = 100;
  constexpr int column_count = 8;
  World world({.sleep_speed = 0});
  const Collider knot(Shape::sphere(0.4));
  std::vector<Body> knots;
  for (int index = 0; index < row_count * column_count; ++index) {
    const int row = index / column_count;
    const glm::dvec3 position(index % column_count, -row, 0);
    knots.push_back(world.add(knot, {.type = row == 0 ? BodyType::fixed : BodyType::dynamic,
                                     .position = position,
                                     .filter = {.mask = 0}}));
    if (row == 0) continue;
    world.join(knots[index - column_count], knots[index], {.anchor = position + y_axis / 2.0});
    if (index % column_count > 0)
      world.join(knots[index - 1], knots[index], {.anchor = position - x_axis / 2.0});
  }
  const auto compute_mean_energy = [&] {
    double sum = 0;
    for (const Body body : knots | std::views::drop(column_count))
      sum += compute_energy(world, body) / world.mass(body);
    return sum / static_cast<double>(knots.size());
  };
  // Correcting the promised stretch of 1% lifts the mean knot by this distance.
  const double max_lift = 0.01 * row_count / 2;
  const double initial_energy = compute_mean_energy();
  for (int step = 0; step < 180; ++step) {
    world.step();
    ASSERT_LT(compute_mean_energy(), initial_energy + max_lift * gravity) << "step " << step;
  }
}

}  // namespace
}  // namespace orrery::test
