// Structures that stand or collapse as statics predicts, with the default WorldSettings.
#include "physics/physics_fixture.hpp"

namespace orrery::test {
namespace {

class EverydayStructures : public PhysicsFixture {
 protected:
  EverydayStructures() { world = World(); }

  /// Simulates for `seconds`, and returns the distance in metres between the old and new positions of `body`.
  double measure_displacement(Body body, double seconds) {
    const glm::dvec3 start = get_position(body);
    simulate_for(world, seconds);
    return glm::distance(get_position(body), start);
  }
};

TEST_F(EverydayStructures, DominoesToppleInSequence) {
  add_floor();
  const Collider domino(Shape::box({0.0075, 0.048, 0.024}));
  std::vector<Body> dominoes(15);
  for (std::size_t i = 0; i < dominoes.size(); ++i)
    dominoes[i] = world.add(domino, {.position = {0.03 * static_cast<double>(i), 0.024, 0}, .mass = 0.01});
  simulate_for(world, 1);
  world.add_impulse(dominoes.front(), 0.001 * x_axis, glm::dvec3(0, 0.045, 0));
  simulate_for(world, 3);
  for (const Body body : dominoes) EXPECT_GT((world.pose(body).rotation * y_axis).x, 0.9);
  EXPECT_EQ(world.awake_count(), 0);
}

// Against a frictionless wall, a ladder slips if tan(lean_angle) > 2 * friction, which is at 39 degrees.
TEST_F(EverydayStructures, LadderSlipsOnlyBeyondCriticalAngle) {
  const auto measure_slip = [&](double lean_angle) {
    world = World();
    add_floor({.friction = 0.4F});
    world.add(Shape::box({1, 6, 6}), {.type = BodyType::fixed, .position = {-0.5, 3, 0}, .friction = 0});
    const glm::dvec3 center(2 * std::sin(lean_angle) + 0.025 * std::cos(lean_angle),
                            2 * std::cos(lean_angle) + 0.025 * std::sin(lean_angle), 0);
    const Body ladder = world.add(
        Shape::box({0.05, 4, 0.4}),
        {.position = center, .rotation = glm::angleAxis(lean_angle, z_axis), .mass = 12, .friction = 0.4F});
    return measure_displacement(ladder, 3);
  };
  EXPECT_LT(measure_slip(glm::radians(36.0)), 0.002);
  EXPECT_GT(measure_slip(glm::radians(42.0)), 1);
}

// A semicircular arch needs a thickness of 0.107 times its mean radius.
TEST_F(EverydayStructures, MasonryArchStandsOnlyAboveMinimumThickness) {
  const auto measure_keystone_drop = [&](double thickness) {
    constexpr int block_count = 11;
    world = World();
    add_floor({.friction = 0.7F});
    std::vector<glm::vec3> vertices;
    for (const double angle : {0.0, pi / block_count})
      for (const double radius : {5 - thickness / 2, 5 + thickness / 2})
        for (const double z : {-1.0, 1.0})
          vertices.emplace_back(radius * std::cos(angle), radius * std::sin(angle), z);
    const Collider block(Shape::hull(vertices));
    Body keystone;
    for (int i = 0; i < block_count; ++i) {
      const Body body = world.add(
          block,
          {.rotation = glm::angleAxis(i * pi / block_count, z_axis), .density = 2400, .friction = 0.7F});
      if (i == block_count / 2) keystone = body;
    }
    simulate_for(world, 5);
    return glm::length(block.mass().center) - world.pose(keystone)(block.mass().center).y;
  };
  EXPECT_NEAR(measure_keystone_drop(0.7), 0, 0.01 * 0.7);
  EXPECT_GT(measure_keystone_drop(0.4), 2);
}

// Book n from the top can extend length / (2 * n) beyond its support.
TEST_F(EverydayStructures, BooksOverhangUpToHarmonicLimit) {
  const auto measure_top_displacement = [&](double overhang_fraction) {
    world = World();
    world.add(cube, {.type = BodyType::fixed, .position = {-0.5, -0.5, 0}});
    glm::dvec3 position(-0.12, -0.015, 0);
    Body book;
    for (int n = 5; n > 0; --n) {
      position += glm::dvec3(overhang_fraction * 0.24 / (2 * n), 0.03, 0);
      book = world.add(Shape::box({0.24, 0.03, 0.16}), {.position = position, .mass = 0.8});
    }
    return measure_displacement(book, 2);
  };
  EXPECT_LT(measure_top_displacement(0.95), 0.001);
  EXPECT_GT(measure_top_displacement(1.05), 0.1);
}

TEST_F(EverydayStructures, JengaTowerStandsWhenMiddleBlockIsPushedOut) {
  add_floor();
  const Collider block(Shape::box({0.075, 0.015, 0.024}));
  std::vector<Body> blocks;
  for (int layer = 0; layer < 12; ++layer) {
    const glm::dquat rotation = glm::angleAxis(layer % 2 * pi / 2, y_axis);
    for (const double z : {-0.025, 0.0, 0.025})
      blocks.push_back(world.add(block, {.position = rotation * glm::dvec3(0, 0.015 * (layer + 0.5), z),
                                         .rotation = rotation,
                                         .density = 600,
                                         .friction = 0.4F}));
  }
  const Body middle_block = blocks[13];
  world.add(Shape::box({0.1, 0.008, 0.008}), {.type = BodyType::kinematic,
                                              .position = get_position(middle_block) - 0.09 * x_axis,
                                              .velocity = 0.08 * x_axis});
  EXPECT_LT(measure_displacement(blocks.back(), 1.5), 0.002);
  EXPECT_LT(get_position(middle_block).y, 0.05);
}

TEST_F(EverydayStructures, SeesawObeysLeverRule) {
  const auto measure_angle = [&](double right_mass) {
    world = World();
    const Body plank = world.add(Shape::box({4, 0.05, 0.3}), {.mass = 15});
    const Joint pivot = world.join(
        {}, plank, {.type = JointOptions::Type::hinge, .axis = z_axis, .limits = glm::dvec2(-0.25, 0.25)});
    world.add(Shape::box({0.3, 0.3, 0.3}), {.position = {-1, 0.175, 0}, .mass = 30});
    world.add(Shape::box({0.3, 0.3, 0.3}), {.position = {1.5, 0.175, 0}, .mass = right_mass});
    simulate_for(world, 3);
    return world.joint_position(pivot);
  };
  EXPECT_NEAR(measure_angle(20), 0, 0.01);
  EXPECT_NEAR(measure_angle(21), -0.25, 0.01);
  EXPECT_NEAR(measure_angle(19), 0.25, 0.01);
}

// The force exceeds the friction limit by 10%. The wardrobe tips if it acts above a height of 0.99 m.
TEST_F(EverydayStructures, WardrobeSlidesOrTipsDependingOnForceHeight) {
  const auto apply_force_at = [&](double height) {
    world = World();
    add_floor({.friction = 0.3F});
    const Body wardrobe =
        world.add(Shape::box({0.6, 2, 1.2}), {.position = y_axis, .mass = 80, .friction = 0.3F});
    world.set_step_callback([=](World& stepped_world) {
      stepped_world.add_force(wardrobe, 0.33 * 80 * gravity * x_axis,
                              stepped_world.pose(wardrobe)({-0.3, height - 1, 0}));
    });
    simulate_for(world, 1.5);
    return world.pose(wardrobe);
  };
  const Transform sliding_pose = apply_force_at(0.8);
  EXPECT_NEAR(sliding_pose.position.x, 0.03 * gravity * 1.5 * 1.5 / 2, 0.015);
  EXPECT_NEAR((sliding_pose.rotation * y_axis).x, 0, 0.005);
  EXPECT_GT((apply_force_at(1.5).rotation * y_axis).x, 0.5);
}

TEST_F(EverydayStructures, TenStoreysOfLooseColumnsAndSlabsStandAndSleep) {
  add_floor();
  const Collider column(Shape::cylinder(0.3, 3));
  Body slab;
  for (int storey = 0; storey < 10; ++storey) {
    for (const double x : {-4.0, 4.0})
      for (const double z : {-4.0, 4.0})
        world.add(column, {.position = {x, 3.3 * storey + 1.5, z}, .density = 2400});
    slab = world.add(Shape::box({10, 0.3, 10}), {.position = {0, 3.3 * storey + 3.15, 0}, .density = 2400});
  }
  EXPECT_LT(measure_displacement(slab, 1), 0.02);
  for (int step = 0; step < 30; ++step) {
    world.step();
    ASSERT_LT(glm::length(world.velocity(slab)), 0.02) << "step " << step;
  }
  EXPECT_LT(measure_displacement(slab, 3), 0.02);
  EXPECT_EQ(world.awake_count(), 0);
}

TEST_F(EverydayStructures, TrestlesCarryLoadByLeverRule) {
  add_floor();
  const Collider trestle(Shape::box({0.02, 0.7, 0.6}));
  const Body left = world.add(trestle, {.type = BodyType::fixed, .position = {-1, 0.35, 0}});
  world.add(trestle, {.type = BodyType::fixed, .position = {1, 0.35, 0}});
  world.add(Shape::box({2.4, 0.04, 0.5}), {.position = {0, 0.72, 0}, .mass = 10});
  world.add(Shape::cylinder(0.15, 0.4), {.position = {-0.5, 0.94, 0}, .mass = 40});
  simulate_for(world, 2);
  std::vector<Touch> contacts;
  world.touches(left, contacts);
  ASSERT_EQ(contacts.size(), 1);
  EXPECT_NEAR(contacts[0].impulse / world.settings().step / gravity, 10 * 0.5 + 40 * 0.75, 1);
}

// Three pipes in a pyramid need a friction coefficient of 2 - sqrt(3), which is 0.27, between them.
TEST_F(EverydayStructures, PipePyramidStandsOnlyWithSufficientFriction) {
  const auto measure_top_displacement = [&](float friction) {
    world = World();
    add_floor({.friction = friction});
    Body pipe;
    for (const glm::dvec2 center : {glm::dvec2(-0.2, 0.2), {0.2, 0.2}, {0, 0.2 + 0.2 * std::numbers::sqrt3}})
      pipe = world.add(
          Shape::cylinder(0.2, 3),
          {.position = {center, 0}, .rotation = glm::angleAxis(pi / 2, x_axis), .friction = friction});
    return measure_displacement(pipe, 4);
  };
  EXPECT_LT(measure_top_displacement(0.4F), 0.003);
  EXPECT_GT(measure_top_displacement(0.2F), 0.3);
}

// The wedge is self-locking, because its slope of 0.15 is below the friction coefficient.
TEST_F(EverydayStructures, WedgeStaysUnderHeavyLoad) {
  add_floor();
  const std::array<glm::vec3, 6> vertices{{{-0.1, 0, -0.02},
                                           {-0.1, 0, 0.02},
                                           {0.1, 0, -0.02},
                                           {0.1, 0, 0.02},
                                           {0.1, 0.03, -0.02},
                                           {0.1, 0.03, 0.02}}};
  const Body wedge = world.add(Shape::hull(vertices), {.mass = 0.1});
  world.add(Shape::box({0.8, 0.8, 0.6}), {.position = {-0.4, 0.415, 0},
                                          .mass = 80,
                                          .lock_translation = {true, false, true},
                                          .lock_rotation = glm::bvec3(true)});
  EXPECT_LT(measure_displacement(wedge, 3), 0.001);
  EXPECT_EQ(world.awake_count(), 0);
}

TEST_F(EverydayStructures, LaidTableSleepsWithoutDrift) {
  add_floor();
  std::vector<Collider::Part> parts{{Shape::box({1.6, 0.03, 0.9}), {0.735 * y_axis}}};
  for (const double x : {-0.7, 0.7})
    for (const double z : {-0.4, 0.4}) parts.push_back({Shape::cylinder(0.025, 0.72), {{x, 0.36, z}}});
  world.add(Collider(parts), {.mass = 25});
  for (int i = 0; i < 8; ++i)
    world.add(Shape::cylinder(0.12, 0.01),
              {.position = {0.4, 0.755 + 0.01 * i, 0.003 * (i % 3)}, .mass = 0.5});
  const Body glass = world.add(Shape::cylinder(0.03, 0.15), {.position = {0.42, 0.905, 0}, .mass = 0.2});
  EXPECT_LT(measure_displacement(glass, 2), 0.001);
  EXPECT_EQ(world.awake_count(), 0);
}

}  // namespace
}  // namespace orrery::test
