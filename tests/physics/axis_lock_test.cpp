// BodyOptions::lock_translation and lock_rotation, in all 64 combinations.
#include "physics/joint_fixture.hpp"

namespace orrery::test {
namespace {

/// Returns options with the locks that the low six bits of `bits` select.
BodyOptions make_locked_options(unsigned bits) {
  return {.lock_translation = glm::bvec3(bits & 1U, bits & 2U, bits & 4U),
          .lock_rotation = glm::bvec3(bits & 8U, bits & 16U, bits & 32U)};
}

TEST(AxisLocks, ImpulsesAndTorquesChangeOnlyFreeMomentum) {
  for_each_trial(64, [](Trial& trial) {
    World& world = trial.world;
    world.set_gravity({0, 0, 0});
    BodyOptions options = make_locked_options(trial.index);
    options.rotation = trial.random.rotation();
    const Body body = world.add(Shape::box(trial.size * glm::dvec3(1, 0.5, 0.2)), options);
    const glm::dvec3 free_translation(glm::not_(options.lock_translation));
    const glm::dvec3 free_rotation(glm::not_(options.lock_rotation));
    const auto compute_angular_momentum = [&] {
      const glm::dquat rotation = world.pose(body).rotation;
      return rotation * (1000.0 * world.collider(body).mass().inertia *
                         (glm::conjugate(rotation) * world.angular_velocity(body)));
    };
    const glm::dvec3 impulse = world.mass(body) * trial.size * trial.random.direction();
    const glm::dvec3 point = 0.2 * trial.size * trial.random.direction();
    const double scale = glm::length(impulse) * glm::length(point);
    world.add_impulse(body, impulse, point);
    EXPECT_LT(glm::distance(world.velocity(body), free_translation * impulse / world.mass(body)),
              1e-5 * trial.size);
    glm::dvec3 expected = glm::cross(point, impulse);
    EXPECT_LT(glm::length(free_rotation * (compute_angular_momentum() - expected)) / scale, 1e-4);
    const glm::dvec3 torque = scale * trial.random.direction();
    for (int step = 0; step < 20; ++step) {
      world.add_torque(body, torque);
      world.step();
      expected += torque / 60.0;
    }
    EXPECT_LT(glm::length(free_rotation * (compute_angular_momentum() - expected)) / scale, 0.02);
    EXPECT_EQ(glm::dvec3(options.lock_rotation) * world.angular_velocity(body), glm::dvec3(0));
  });
}

TEST(AxisLocks, HoldAgainstContactsAndJoints) {
  for_each_trial(64, [](Trial& trial) {
    World& world = trial.world;
    world.set_gravity(-gravity * trial.size * y_axis);
    trial.add_floor();
    BodyOptions options = make_locked_options(trial.index);
    options.position = trial.size * y_axis;
    options.rotation = trial.random.rotation();
    options.velocity = trial.size * trial.random.in_cube();
    options.angular_velocity = trial.random.in_cube();
    const Body body = world.add(trial.draw_shape(), options);
    const Body load = world.add(trial.draw_shape(), {.position = trial.size * glm::dvec3(1, 2, 1)});
    world.join(body, load, {.anchor = trial.size * glm::dvec3(0.5, 1.5, 0.5)});
    const auto compute_total_energy = [&] {
      return compute_energy(world, body) + compute_energy(world, load);
    };
    const double initial_energy = compute_total_energy();
    for (int step = 0; step < 40; ++step) {
      world.step();
      ASSERT_EQ(glm::dvec3(options.lock_translation) * world.velocity(body), glm::dvec3(0));
      ASSERT_EQ(glm::dvec3(options.lock_rotation) * world.angular_velocity(body), glm::dvec3(0));
      ASSERT_LT(compute_total_energy() / initial_energy, 1.02);
    }
    const glm::dvec3 displacement = (trial.get_position(body) - options.position) / trial.size;
    EXPECT_LT(glm::length(glm::dvec3(options.lock_translation) * displacement), 1e-6);
    EXPECT_GT(trial.get_position(body).y / trial.size, 0.49);
    const glm::dvec3 anchor = world.pose(body)(glm::conjugate(options.rotation) * glm::dvec3(trial.size / 2));
    EXPECT_LT(glm::distance(anchor, world.pose(load)(glm::dvec3(-trial.size / 2))) / trial.size, 0.01);
  });
}

TEST(AxisLocks, SphereWithoutRotationSlidesInsteadOfRolling) {
  for_each_trial(4, [](Trial& trial) {
    trial.add_floor();
    const double speed = std::sqrt(10 * gravity * trial.size);
    const Body body = trial.world.add(
        Shape::sphere(trial.size / 2),
        {.position = trial.size / 2 * y_axis, .velocity = speed * x_axis, .lock_rotation = glm::bvec3(true)});
    simulate_for(trial.world, 2.5 * speed / gravity);
    EXPECT_NEAR(trial.get_position(body).x / trial.size, 10, 0.3);
  });
}

}  // namespace
}  // namespace orrery::test
