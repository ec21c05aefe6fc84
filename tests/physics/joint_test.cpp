// Joint dynamics, limits, motors and removal.
#include "physics/property_fixture.hpp"

namespace orrery::test {
namespace {

using Joints = PhysicsFixture;
using JointType = JointOptions::Type;

TEST_F(Joints, PendulumPeriodAndAmplitude) {
  constexpr double length = 2;
  constexpr double initial_angle = 0.2;
  for (const JointType type : {JointType::ball, JointType::hinge, JointType::distance}) {
    const glm::dvec3 initial_position =
        length * glm::dvec3(std::sin(initial_angle), -std::cos(initial_angle), 0);
    const Body bob = world.add(sphere, {.position = initial_position});
    world.join({}, bob, {.type = type, .other_anchor = initial_position, .axis = z_axis});

    // Seven crossings of x = 0 span three periods.
    std::vector<double> crossing_times;
    double final_amplitude = 0;
    for (int step = 0; crossing_times.size() < 7; ++step) {
      const double previous_x = get_position(bob).x;
      world.step();
      const double x = get_position(bob).x;
      if (previous_x * x < 0) crossing_times.push_back((step + previous_x / (previous_x - x)) / 60);
      if (crossing_times.size() == 6) final_amplitude = std::max(final_amplitude, std::abs(x));
      ASSERT_NEAR(glm::length(get_position(bob)), length, 1e-3);
    }
    // A ball or hinge joint also rotates the bob, which adds 2/5 radius^2 / length to the equivalent length.
    const double equivalent_length = length + (type == JointType::distance ? 0 : 0.4 * 0.25 / length);
    const double expected_period =
        2 * pi * std::sqrt(equivalent_length / gravity) * (1 + initial_angle * initial_angle / 16);
    EXPECT_NEAR((crossing_times[6] - crossing_times[0]) / 3, expected_period, 0.003);
    EXPECT_NEAR(final_amplitude / initial_position.x, 1, 0.02);
    world.remove(bob);
  }
}

TEST_F(Joints, HingeMotorAndLimits) {
  const Body door = world.add(Shape::box({1, 2, 0.1}), {.position = 0.5 * x_axis, .mass = 30});
  constexpr double inertia_about_hinge = 30 * (1.01 / 12 + 0.25);  // By the parallel axis theorem.
  const Joint hinge = world.join(
      {}, door,
      {.type = JointType::hinge, .limits = glm::dvec2(-0.5, 2), .motor = {.speed = 1, .max_torque = 5}});
  simulate_for(world, 1);
  EXPECT_NEAR(world.angular_velocity(door).y, 5 / inertia_about_hinge, 0.005);
  simulate_for(world, 1.5);
  EXPECT_NEAR(world.angular_velocity(door).y, 1, 1e-3);
  simulate_for(world, 2);
  EXPECT_NEAR(world.joint_position(hinge), 2, 2e-3);
  world.set_motor(hinge, {.speed = -9, .max_torque = 500});
  simulate_for(world, 1);
  EXPECT_NEAR(world.joint_position(hinge), -0.5, 2e-3);
  EXPECT_LT(glm::distance(get_position(door), 0.5 * glm::dvec3(std::cos(0.5), 0, std::sin(0.5))), 2e-3);
}

TEST_F(Joints, DistanceLimitAndFixedJoint) {
  const Body suspended = world.add(cube, {.position = -y_axis});
  const Body welded = world.add(cube, {.position = {0.9, -1, 0}, .rotation = {1, 2, 3, 4}});
  const Joint rope = world.join(
      {}, suspended, {.type = JointType::distance, .other_anchor = -y_axis, .limits = glm::dvec2(0, 3)});
  const Joint weld = world.join(suspended, welded, {.type = JointType::fixed, .anchor = -y_axis});
  simulate_for(world, 0.5);
  EXPECT_NEAR(world.velocity(suspended).y, -gravity / 2,
              0.01);  // Free fall, before the upper limit is reached.
  for (int step = 0; step < 200; ++step) {
    world.step();
    ASSERT_LT(world.joint_position(rope), 3.03);
    ASSERT_LT(glm::distance(world.pose(suspended)(0.9 * x_axis), get_position(welded)), 0.02);
  }
  world.remove(weld);
  simulate_for(world, 2);
  EXPECT_LT(get_position(welded).y, -10);
  world.remove(suspended);
  EXPECT_FALSE(world.contains(rope));
}

TEST_F(Joints, LongChainStaysConnected) {
  const Collider link(Shape::capsule(-0.2 * x_axis, 0.2 * x_axis, 0.05));
  std::vector<Body> links{Body()};  // The first link is joined to the world frame.
  for (int i = 0; i < 30; ++i) {
    links.push_back(world.add(link, {.position = (0.5 * i + 0.25) * x_axis}));
    world.join(links[i], links[i + 1], {.anchor = 0.5 * i * x_axis});
  }
  for (int step = 0; step < 600; ++step) {
    world.step();
    ASSERT_LT(glm::length(get_position(links.back())), 15.1);
    // The chain starts at rest at height 0, and gains no energy.
    double energy = 0;
    for (const Body body : std::span(links).subspan(1))
      energy += compute_energy(world, body) / (30 * world.mass(body));
    ASSERT_LT(energy, 0.01 * gravity * 7.5);
  }
}

TEST_F(Joints, RemovalPreservesOtherContacts) {
  add_floor();
  world.add(Shape::box({9, 9, 9}), {.type = BodyType::fixed, .sensor = true});
  const Body lower = world.add(cube, {.position = 0.5 * y_axis});
  const Body upper = world.add(cube, {.position = 1.5 * y_axis});
  const Joint weld = world.join(lower, upper, {.type = JointType::fixed, .anchor = y_axis});
  simulate_for(world, 1);
  world.remove(weld);
  world.step();
  // The only event is the new contact between the two cubes.
  ASSERT_EQ(world.events().size(), 1);
  EXPECT_EQ(world.events()[0].kind, Event::Kind::contact_began);
  simulate_for(world, 1);
  EXPECT_NEAR(get_position(upper).y, 1.5, 1e-3);
}

TEST_F(Joints, RemovalFromSharedBodyInAnyOrder) {
  constexpr int joint_count = 12;
  const Body hub = world.add(cube, {.type = BodyType::fixed});
  std::vector<Body> bodies(joint_count);
  std::vector<Joint> joints(joint_count);
  for (int i = 0; i < joint_count; ++i) {
    bodies[i] = world.add(sphere, {.position = {2 + 2 * i, 0, 0}});
    const JointOptions options{.anchor = get_position(bodies[i])};
    joints[i] = i % 2 == 0 ? world.join(hub, bodies[i], options) : world.join(bodies[i], hub, options);
  }
  const std::array removed_indices{0, 11, 5, 10, 1, 7};
  for (const int i : removed_indices) world.remove(joints[i]);
  simulate_for(world, 1);
  for (int i = 0; i < joint_count; ++i) {
    const bool has_fallen = get_position(bodies[i]).y < -1;
    EXPECT_EQ(has_fallen, std::ranges::contains(removed_indices, i)) << "body " << i;
  }
  world.remove(hub);
  for (const Joint joint : joints) EXPECT_FALSE(world.contains(joint));
}

}  // namespace
}  // namespace orrery::test
