// Invalid arguments throw an Error that gives the parameter, its valid range and its value.
#include <orrery/assets/generate.hpp>

#include "physics/physics_fixture.hpp"

namespace orrery::test {
namespace {

/// Provides a cube that is falling toward a floor. After each test, it checks that the rejected calls have
/// left the world unchanged and able to simulate.
class RejectedCall : public PhysicsFixture {
 protected:
  void SetUp() override {
    removed_body = world.add(sphere);
    floor = add_floor();
    world.remove(removed_body);
    body = world.add(cube, {.position = y_axis});  // Reuses the slot of `removed_body`.
    simulate_for(world, 0.2);
    initial_hash_ = world.hash();
  }

  void TearDown() override {
    EXPECT_EQ(world.hash(), initial_hash_);
    EXPECT_EQ(world.size(), 2);
    simulate_for(world, 1);
    EXPECT_NEAR(get_position(body).y, 0.5, 1e-3);
  }

  Body removed_body;
  Body floor;
  Body body;

 private:
  std::uint64_t initial_hash_ = 0;
};

TEST_F(RejectedCall, StaleHandles) {
  World other_world;
  const Body foreign_body = other_world.add(sphere);
  for (const Body stale : {removed_body, foreign_body}) {
    EXPECT_ERROR(world.remove(stale), "body is a stale handle (index 1, generation ");
    EXPECT_ERROR(world.pose(stale), "body is a stale handle");
    EXPECT_ERROR(world.join(stale, body, {}), "body_a is a stale handle");
    EXPECT_ERROR(world.join(body, stale, {}), "body_b is a stale handle");
  }
  EXPECT_ERROR(world.remove(Joint()), "joint is a stale handle");
}

TEST_F(RejectedCall, BodyOptions) {
  EXPECT_ERROR(world.add(sphere, {.mass = 0}), "BodyOptions::mass must be in [1e-12, 1e+15] kg, got 0");
  EXPECT_ERROR(world.add(cube, {.density = -1}),
               "BodyOptions::density must give a mass in [1e-12, 1e+15] kg for a collider of 1 m^3, got -1");
  EXPECT_ERROR(world.add(sphere, {.position = {0, 2e12, 0}}),
               "BodyOptions::position must be in [-1e+12, 1e+12] m in every component, got (0, 2e+12, 0)");
  EXPECT_ERROR(
      world.add(sphere, {.velocity = {NAN, 0, 0}}),
      "BodyOptions::velocity must be in [-10000000, 10000000] m/s in every component, got (nan, 0, 0)");
  EXPECT_ERROR(world.add(sphere, {.type = BodyType::fixed, .angular_velocity = x_axis}),
               "BodyOptions::angular_velocity must be zero for a static body");
  EXPECT_ERROR(world.add(sphere, {.friction = -1}), "BodyOptions::friction must be in [0, 1000000], got -1");
  EXPECT_ERROR(world.add(sphere, {.restitution = 2}), "BodyOptions::restitution must be in [0, 1], got 2");
  EXPECT_ERROR(world.add(Shape::box({1, 0, 1})), "collider must have a positive volume");
  const Mesh box_mesh = make_box({1, 1, 1});
  EXPECT_ERROR(world.add(Shape::mesh({box_mesh.positions, box_mesh.triangles})),
               "collider must not contain a triangle mesh if the body is dynamic; use a convex hull");
}

TEST_F(RejectedCall, PosesAndVelocities) {
  EXPECT_ERROR(world.set_velocity(body, {0, NAN, 0}),
               "velocity must be in [-10000000, 10000000] m/s in every component, got (0, nan, 0)");
  EXPECT_ERROR(world.set_velocity(floor, x_axis),
               "body must be dynamic or kinematic to have a velocity, got a static body");
  EXPECT_ERROR(world.set_pose(body, {.scale = 2}),
               "pose.scale must be 1 (scale the body's shape instead), got 2");
  EXPECT_ERROR(world.steer(body, {1e9 * x_axis}, 1), "the velocity implied by pose and seconds must be in [");
  EXPECT_ERROR(world.sweep(Shape::sphere(1), {1e3 * x_axis}, {NAN, 0, 0}), "translation must be");
  EXPECT_ERROR(world.sweep(make_flat_mesh(1), {1e3 * x_axis}, x_axis), "mesh");
  EXPECT_ERROR(world.advance(-1), "seconds must be in [0, inf), got -1");
}

TEST_F(RejectedCall, ForcesAndImpulses) {
  EXPECT_ERROR(world.add_impulse(body, x_axis, glm::dvec3(NAN)),
               "the angular velocity after impulse at point must be in [-10000000, 10000000] rad/s");
  EXPECT_ERROR(world.add_force(body, 1e40 * x_axis),
               "the velocity change per step from force must be in [-10000000, 10000000] m/s");
  EXPECT_ERROR(world.add_force(body, x_axis, 1e40 * y_axis), "from force at point must be in [");
  EXPECT_ERROR(world.add_torque(body, 1e40 * x_axis), "from torque must be in [");
  EXPECT_ERROR(world.add_force(floor, x_axis),
               "body must be dynamic to receive a force, torque or impulse, got a static body");
}

TEST_F(RejectedCall, JointOptions) {
  EXPECT_ERROR(world.join(floor, {}, {}), "body_a or body_b must be dynamic");
  EXPECT_ERROR(world.join(body, body, {}), "body_a and body_b must be different");
  EXPECT_ERROR(world.join(body, {}, {.type = JointOptions::Type::hinge, .limits = glm::dvec2(0, INFINITY)}),
               "JointOptions::limits must be in [-1e+12, 1e+12] rad in every component, got (0, inf)");
  EXPECT_ERROR(world.join(body, {}, {.limits = glm::dvec2(0, 1)}),
               "JointOptions::limits must be unset for a ball or a fixed joint, got (0, 1)");
  EXPECT_ERROR(world.join(body, {}, {.swing_limit = 45}),
               "JointOptions::swing_limit must be in [0, 3.141592654] rad, got 45");
  EXPECT_ERROR(world.join(body, {}, {.type = JointOptions::Type::hinge, .twist_limits = glm::dvec2(0, 1)}),
               "JointOptions::twist_limits must be unset unless the joint is a ball joint, got (0, 1)");
  EXPECT_ERROR(world.join(body, {}, {.spring = {.stiffness = -1}}),
               "Spring::stiffness must be in [0, 1e+18], got -1");
  EXPECT_ERROR(world.join(body, {}, {.spring = {.rest_position = 1}}),
               "Spring::rest_position must be unset for a ball");
  EXPECT_ERROR(world.join(body, {}, {.type = JointOptions::Type::prismatic, .motor = {.target = NAN}}),
               "Motor::target must be in [-1e+12, 1e+12] m, got nan");
  EXPECT_ERROR(world.join(body, {}, {.break_force = 0}),
               "JointOptions::break_force must be in (0, inf] N, got 0");
  EXPECT_ERROR(world.join(body, {}, {.motor = {1, 5}}), "Motor::speed must be 0 for a ball joint, got 1");
  EXPECT_ERROR(world.join(body, {}, {.type = JointOptions::Type::distance, .limits = glm::dvec2(2, 1)}),
               "JointOptions::limits must be (lower, upper) with lower <= upper, got (2, 1)");
  EXPECT_ERROR(world.join(body, {}, {.axis = {}}), "JointOptions::axis must be nonzero, got (0, 0, 0)");
  EXPECT_ERROR(world.join(body, {}, {.type = JointOptions::Type::fixed, .motor = {.max_torque = 5}}),
               "Motor::max_torque must be 0 for a fixed joint, got 5");
}

TEST(RejectedConstruction, WorldSettings) {
  EXPECT_ERROR(World({.step = 0}), "WorldSettings::step must be in (0, 1] s, got 0");
  EXPECT_ERROR(World({.step = 1e-3, .substeps = 1024}),
               "WorldSettings::step must be at least 1e-05 s for each of the 1024 substeps, got 0.001");
  EXPECT_ERROR(World({.substeps = 0}), "WorldSettings::substeps must be in [1, 1024], got 0");
  EXPECT_ERROR(World({.threads = -1}), "WorldSettings::threads must be in [0, inf), got -1");
}

TEST(RejectedConstruction, Collider) {
  EXPECT_ERROR(Collider(Shape::sphere({{1e39, 0, 0}, 1})),
               "the centre of shape must be in [-1e+12, 1e+12] m in every component, got (1e+39, 0, 0)");
  EXPECT_ERROR(Collider(Shape::sphere(1e9)),
               "the bounding radius of shape must be in [5e-07, 100000000] m, got 1");
  EXPECT_ERROR(Collider(std::span<const Collider::Part>()), "parts.size() must be in [1, 4096], got 0");
  const Mesh box_mesh = make_box({1, 1, 1});
  EXPECT_ERROR(Collider::covering({box_mesh.positions, box_mesh.triangles}, 0),
               "sphere_count must be in [1, 5000], got 0");
}

}  // namespace
}  // namespace orrery::test
