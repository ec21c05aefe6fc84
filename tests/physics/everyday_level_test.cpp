// Characters, props and moving platforms of a game level, with the default WorldSettings.
#include "physics/physics_fixture.hpp"

namespace orrery::test {
namespace {

class EverydayLevels : public PhysicsFixture {
 protected:
  EverydayLevels() { world = World(); }

  /// Adds a frictionless, upright capsule of 80 kg whose lowest point is `position`, and applies `force` to
  /// it in every step.
  Body add_character(const glm::dvec3& position, const glm::dvec3& force) {
    const Body character =
        world.add(Shape::capsule(0.3 * y_axis, 1.5 * y_axis, 0.3),
                  {.position = position, .mass = 80, .friction = 0, .lock_rotation = glm::bvec3(true)});
    world.set_step_callback([=](World& stepped_world) { stepped_world.add_force(character, force); });
    return character;
  }
};

TEST_F(EverydayLevels, CharacterSlidesAlongTiledWall) {
  for (int i = 0; i < 14; ++i) {
    world.add(cube, {.type = BodyType::fixed, .position = {i, -0.5, 0}});
    for (const double y : {0.5, 1.5}) world.add(cube, {.type = BodyType::fixed, .position = {i, y, -0.8}});
  }
  const Body character = add_character({0, 0, 0}, {160, 0, -400});
  simulate_for(world, 3);
  EXPECT_LT(glm::distance(get_position(character), 9.0 * x_axis), 0.05);
  EXPECT_LT(glm::distance(world.velocity(character), 6.0 * x_axis), 0.05);
}

TEST_F(EverydayLevels, CharacterPushesCrateAgainstWallWithoutPenetration) {
  add_floor();
  world.add(Shape::box({0.1, 3, 4}), {.type = BodyType::fixed, .position = {3.05, 1.5, 0}});
  const Body crate = world.add(cube, {.position = {1, 0.5, 0}, .mass = 20});
  const Body character = add_character({0, 0, 0}, 300.0 * x_axis);
  simulate_for(world, 3);
  EXPECT_LT(glm::distance(get_position(crate), {2.5, 0.5, 0}), 0.01);
  EXPECT_LT(glm::distance(get_position(character), 1.7 * x_axis), 0.01);
}

TEST_F(EverydayLevels, PropsSlideAcrossKitFloorOfFlushMeshes) {
  const Collider tile(make_shape(make_heightfield(2, 2, [](double /*x*/, double /*z*/) { return 0; })));
  const std::array props{Shape::box({0.5, 0.3, 0.5}), Shape::cylinder(0.3, 0.3),
                         Shape::capsule(-0.3 * x_axis, 0.3 * x_axis, 0.15)};
  for (const Shape& shape : props) {
    SCOPED_TRACE(static_cast<int>(shape.kind()));
    world = World();
    for (int i = 0; i < 6; ++i)
      for (const double z : {-1.0, 1.0})
        world.add(tile, {.type = BodyType::fixed,
                         .position = {2 * i, 0, z},
                         .rotation = glm::angleAxis(i * pi / 2, y_axis),
                         .friction = 0.2F});
    const Body prop =
        world.add(shape, {.position = {0, 0.15, 0.1}, .velocity = 6.0 * x_axis, .friction = 0.2F});
    simulate_for(world, 4);
    EXPECT_LT(glm::distance(get_position(prop), {36 / (2 * 0.2 * gravity), 0.15, 0.1}), 0.1);
  }
}

TEST_F(EverydayLevels, PlanarPyramidScattersWithinItsPlane) {
  add_floor();
  BodyOptions options{.lock_translation = {false, false, true}, .lock_rotation = {true, true, false}};
  std::vector<Body> crates;
  for (int row = 0; row < 4; ++row) {
    for (int i = 0; i < 4 - row; ++i) {
      options.position = {1.05 * (i + row / 2.0), row + 0.5, 0};
      crates.push_back(world.add(cube, options));
    }
  }
  simulate_for(world, 1);
  // The projectile is offset in z, so its impact has a component along each locked axis.
  world.add(sphere, {.position = {-3, 2.6, 0.6}, .velocity = 25.0 * x_axis, .density = 8000});
  simulate_for(world, 7);
  EXPECT_LT(get_position(crates.back()).y, 3);
  for (const Body crate : crates) {
    EXPECT_NEAR(get_position(crate).z, 0, 1e-6);
    EXPECT_NEAR((world.pose(crate).rotation * z_axis).z, 1, 1e-9);
    EXPECT_GT(get_position(crate).y, 0.49);
    EXPECT_FALSE(world.awake(crate));
  }
}

// The parcel slips by belt_speed^2 / (2 * friction * g) before it reaches the belt's speed.
TEST_F(EverydayLevels, ConveyorBeltAcceleratesSleepingParcel) {
  const Body belt =
      world.add(Shape::box({2, 0.1, 0.6}), {.type = BodyType::kinematic, .position = -0.05 * y_axis});
  const Body parcel = world.add(Shape::box({0.3, 0.2, 0.2}), {.position = {-0.8, 0.1, 0}, .mass = 2});
  simulate_for(world, 1);
  world.set_velocity(belt, x_axis);
  world.set_step_callback([=](World& stepped_world) { stepped_world.set_pose(belt, {-0.05 * y_axis}); });
  simulate_for(world, 1.5);
  EXPECT_NEAR(get_position(parcel).x, -0.8 + 1.5 - 1 / gravity, 0.01);
  EXPECT_NEAR(world.velocity(parcel).x, 1, 0.01);
}

TEST_F(EverydayLevels, RollerConveyorCarriesParcelAtSurfaceSpeed) {
  const Collider roller(Shape::cylinder(0.025, 0.5));
  for (int i = -3; i < 25; ++i)
    world.add(roller, {.type = BodyType::kinematic,
                       .position = {0.075 * i, -0.025, 0},
                       .rotation = glm::angleAxis(pi / 2, x_axis),
                       .angular_velocity = -20.0 * z_axis});
  const Body parcel = world.add(Shape::box({0.4, 0.2, 0.3}), {.position = 0.1 * y_axis, .mass = 10});
  simulate_for(world, 3);
  EXPECT_LT(glm::distance(get_position(parcel), {1.5 - 0.25 / gravity, 0.1, 0}), 0.02);
}

TEST_F(EverydayLevels, LiftCarriesStackedCargoUpAndDown) {
  const Body platform =
      world.add(Shape::box({2, 0.2, 2}), {.type = BodyType::kinematic, .position = -0.1 * y_axis});
  world.add(cube, {.position = 0.5 * y_axis, .mass = 200});
  const Body parcel = world.add(Shape::box({0.2, 0.2, 0.2}), {.position = {0.2, 1.1, 0}, .mass = 1});
  simulate_for(world, 1);
  double max_offset = 0;
  const double step = world.settings().step;
  for (int i = 1; i <= std::lround(2 * pi / step); ++i) {  // The peak acceleration is 3 m/s^2.
    world.steer(platform, {(2.9 - 3 * std::cos(i * step)) * y_axis});
    world.step();
    max_offset =
        std::max(max_offset, glm::distance(get_position(parcel), world.pose(platform)({0.2, 1.2, 0})));
  }
  EXPECT_LT(max_offset, 0.005);
}

// The crate starts to slide when the bed's angle exceeds atan(friction), which is 0.46 rad.
TEST_F(EverydayLevels, TipperBedReleasesCrateAtFrictionAngle) {
  const Body bed =
      world.add(Shape::box({4, 0.1, 2}), {.type = BodyType::kinematic, .angular_velocity = 0.1 * z_axis});
  const glm::dvec3 start(0, 0.2, 0);
  const Body crate = world.add(Shape::box({0.6, 0.3, 0.6}), {.position = start, .mass = 30});
  simulate_for(world, 4.4);
  EXPECT_LT(glm::distance(get_position(crate), world.pose(bed)(start)), 0.003);
  simulate_for(world, 1.2);
  EXPECT_GT(glm::distance(get_position(crate), world.pose(bed)(start)), 0.1);
}

// The outlet is six grain diameters wide, so it does not jam.
TEST_F(EverydayLevels, GravelDrainsThroughFunnel) {
  add_floor({.rolling_resistance = 0.1F});
  for (int side = 0; side < 4; ++side) {
    const glm::dquat rotation = glm::angleAxis(side * pi / 2, y_axis);
    const std::array<glm::vec3, 4> vertices{
        {{0.06, 0.2, -0.06}, {0.06, 0.2, 0.06}, {0.2, 0.4, -0.2}, {0.2, 0.4, 0.2}}};
    world.add(Shape::hull(vertices), {.type = BodyType::fixed, .rotation = rotation});
  }
  const Collider grain(Shape::sphere(0.01));
  Random random(1);
  std::vector<Body> grains(128);
  for (std::size_t i = 0; i < grains.size(); ++i)
    grains[i] = world.add(
        grain, {.position = compute_lattice_position(i, 8, 0.03) + 0.35 * y_axis + 0.003 * random.in_cube(),
                .density = 2600});
  simulate_for(world, 1.5);
  for (const Body body : grains) {
    EXPECT_GT(get_position(body).y, 0.009);
    EXPECT_LT(get_position(body).y, 0.1);
    EXPECT_LT(glm::length(world.velocity(body)), 1);
  }
}

// The crate has 16 times the mass of one plank. The hinges have friction.
TEST_F(EverydayLevels, RopeBridgeCarriesCrateAndSleeps) {
  Body previous;
  glm::dvec3 anchor(0);
  for (int i = 0; i < 11; ++i) {
    const glm::dquat rotation = glm::angleAxis(0.1 * (i - 5), z_axis);
    const glm::dvec3 span = rotation * (0.5 * x_axis);
    const Body plank = world.add(Shape::box({0.46, 0.04, 1}),
                                 {.position = anchor + span / 2.0, .rotation = rotation, .mass = 5});
    world.join(
        previous, plank,
        {.type = JointOptions::Type::hinge, .anchor = anchor, .axis = z_axis, .motor = {.max_torque = 2}});
    previous = plank;
    anchor += span;
  }
  world.join(previous, {}, {.type = JointOptions::Type::hinge, .anchor = anchor, .axis = z_axis});
  const Body crate =
      world.add(Shape::box({0.4, 0.4, 0.4}), {.position = {anchor.x / 2, -0.5, 0}, .mass = 80});
  simulate_for(world, 15);
  // Two straight halves of five planks give the maximum sag.
  const double max_sag = std::sqrt(2.5 * 2.5 - std::pow(anchor.x / 2 - 0.25, 2));
  EXPECT_NEAR(get_position(crate).y, 0.22 - max_sag, 0.03);
  EXPECT_FALSE(world.awake(crate));
}

}  // namespace
}  // namespace orrery::test
