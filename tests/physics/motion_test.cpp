// Compares simulated motion with the analytic results of rigid-body mechanics.
#include "physics/physics_fixture.hpp"

namespace orrery::test {
namespace {

using Motion = PhysicsFixture;

TEST_F(Motion, GravityForcesDampingAndImpulses) {
  const Body projectile = world.add(sphere, {.velocity = {3, 5, 0}});
  const Body forced = world.add(cube, {.position = {0, 0, 9}, .mass = 4, .gravity_scale = 0});
  const Body damped = world.add(sphere, {.position = {0, 0, 19},
                                         .velocity = x_axis,
                                         .angular_velocity = x_axis,
                                         .damping = 1,
                                         .angular_damping = 2,
                                         .gravity_scale = 0});
  for (int step = 0; step < 120; ++step) {  // 2 s
    world.add_force(forced, 8.0 * x_axis);
    world.add_torque(forced, y_axis);
    world.step();
  }
  EXPECT_LT(glm::distance(get_position(projectile), {6, 10 - 2 * gravity, 0}), 0.025);
  EXPECT_NEAR(world.velocity(projectile).y, 5 - 2 * gravity, 1e-3);
  EXPECT_NEAR(get_position(forced).x, 4, 0.01);
  constexpr double cube_inertia = 4.0 / 6;
  EXPECT_NEAR(world.angular_velocity(forced).y, 2 / cube_inertia, 1e-3);
  EXPECT_NEAR(world.velocity(damped).x, std::exp(-2), 1e-4);
  EXPECT_NEAR(world.angular_velocity(damped).x, std::exp(-4), 1e-4);

  // This off-centre impulse cancels the angular momentum from the torque.
  world.add_impulse(forced, 2.0 * z_axis, get_position(forced) + x_axis);
  EXPECT_NEAR(world.velocity(forced).z, 0.5, 1e-6);
  EXPECT_NEAR(world.angular_velocity(forced).y, 0, 1e-3);
}

TEST_F(Motion, BounceHeightScalesWithRestitutionSquared) {
  add_floor();
  for (const Collider& collider : {sphere, cube}) {
    for (const float restitution : {0.0F, 0.5F, 0.9F}) {
      for (const double drop_height : {1.0, 2.03, 5.0}) {
        const Body body =
            world.add(collider, {.position = {0, drop_height + 0.5, 0}, .restitution = restitution});
        simulate_for(world, std::sqrt(2 * drop_height / gravity) + 0.05);
        double bounce_height = 0;
        for (int step = 0; step < 70; ++step) {
          world.step();
          bounce_height = std::max(bounce_height, get_position(body).y - 0.5);
        }
        EXPECT_NEAR(bounce_height, restitution * restitution * drop_height, 0.012 * drop_height)
            << "restitution " << restitution;
        world.remove(body);
      }
    }
  }
}

// `phase` shifts the time of impact through the substeps of one step.
TEST_F(Motion, FaceImpactRestitutionIsIndependentOfSubstep) {
  constexpr double speed = 10;
  add_floor();
  for (const glm::dvec3& size : {glm::dvec3(1), glm::dvec3(2, 0.2, 2), glm::dvec3(4, 0.1, 0.3)}) {
    for (const float restitution : {0.0F, 0.1F}) {
      for (int phase = 0; phase < 16; ++phase) {
        const double height = (1 + phase / 16.0) * speed * world.settings().step;
        const Body box = world.add(Shape::box(size), {.position = {0, height + size.y / 2, 0},
                                                      .velocity = {0, -speed, 0},
                                                      .restitution = restitution});
        double rebound_speed = 0;
        for (int step = 0; step < 10; ++step) {
          world.step();
          // The speed at the floor, before the rise in the rest of the step.
          const double rise = std::max(get_position(box).y - size.y / 2, 0.0);
          if (step > 0)
            rebound_speed =
                std::max(rebound_speed, std::hypot(world.velocity(box).y, std::sqrt(2 * gravity * rise)));
        }
        EXPECT_NEAR(rebound_speed / speed, restitution, 0.01) << "size.x " << size.x << ", phase " << phase;
        world.remove(box);
      }
    }
  }
}

// `phase` shifts the time of impact through the substeps of one step.
TEST_F(Motion, InelasticImpactOnStackDoesNotRebound) {
  constexpr double speed = 10;
  add_floor();
  for (const Shape& shape : {Shape::box({1, 1, 1}), Shape::box({4, 1, 4}), Shape::sphere(0.5)}) {
    for (const int stack_size : {1, 3}) {
      for (int phase = 0; phase < 8; ++phase) {
        std::vector<Body> bodies(stack_size);
        for (int i = 0; i < stack_size; ++i)
          bodies[i] = world.add(shape, {.position = {0, i + 0.5, 0}, .restitution = 0});
        const double rest_height = stack_size + 0.5;
        const double initial_height = rest_height + (1 + phase / 8.0) * speed * world.settings().step;
        bodies.push_back(world.add(
            shape, {.position = {0, initial_height, 0}, .velocity = {0, -speed, 0}, .restitution = 0}));
        double rebound_height = 0;
        for (int step = 0; step < 30; ++step) {
          world.step();
          if (step > 1)
            rebound_height = std::max(rebound_height, get_position(bodies.back()).y - rest_height);
        }
        EXPECT_LT(rebound_height, 0.05) << "stack_size " << stack_size << ", phase " << phase;
        for (const Body body : bodies) world.remove(body);
      }
    }
  }
}

TEST_F(Motion, BoxOnSlopeObeysCoulombFriction) {
  for (const float friction : {0.2F, 0.5F, 0.8F}) {
    for (const double excess_angle : {-0.01, 0.01, 0.2}) {
      world = World({.sleep_speed = 0});
      const double angle = std::atan(friction) + excess_angle;
      const glm::dquat tilt = glm::angleAxis(angle, glm::normalize(glm::dvec3(1, 0, 2)));
      add_floor({.rotation = tilt, .friction = friction});
      const Body box =
          world.add(Shape::box({1, 0.3, 1}),
                    {.position = tilt * (0.15 * y_axis), .rotation = tilt, .friction = friction});
      simulate_for(world, 0.5);
      const double initial_speed = glm::length(world.velocity(box));
      simulate_for(world, 2);
      const double acceleration = (glm::length(world.velocity(box)) - initial_speed) / 2;
      const double expected = std::max(gravity * (std::sin(angle) - friction * std::cos(angle)), 0.0);
      EXPECT_NEAR(acceleration, expected, 1e-3 + 0.01 * expected)
          << "friction " << friction << ", excess_angle " << excess_angle;
    }
  }
}

// A solid sphere that rolls without slipping accelerates at 5/7 of the rate of a frictionless body.
TEST_F(Motion, SphereRollsDownSlope) {
  constexpr double angle = 0.3;
  constexpr double duration = 3;
  const glm::dquat tilt = glm::angleAxis(angle, z_axis);
  add_floor({.rotation = tilt});
  const Body unresisted = world.add(sphere, {.position = tilt * (0.5 * y_axis)});
  const Body resisted =
      world.add(sphere, {.position = tilt * glm::dvec3(0, 0.5, 5), .rolling_resistance = 0.1F});
  simulate_for(world, duration);
  EXPECT_NEAR(glm::length(world.velocity(unresisted)), duration * gravity * std::sin(angle) * 5 / 7, 0.02);
  EXPECT_NEAR(0.5 * world.angular_velocity(unresisted).z, glm::length(world.velocity(unresisted)), 0.01);
  EXPECT_NEAR(glm::length(world.velocity(resisted)),
              duration * gravity * (std::sin(angle) - 0.1 * std::cos(angle)) * 5 / 7, 0.02);
}

TEST_F(Motion, CollisionsConserveMomentum) {
  world.set_gravity({});
  Random random(1);
  const std::array parts{Collider::Part{Shape::box({1, 0.2, 0.2})},
                         Collider::Part{Shape::sphere(0.3), {{0.6, 0.2, 0}}}};
  const std::array colliders{sphere, cube, Collider(Shape::capsule({0, 0, 0}, {0.5, 0.5, 0}, 0.3)),
                             Collider(make_sample_hull()), Collider(parts)};
  // A 3 x 3 x 3 lattice of bodies that converge on its centre.
  std::vector<Body> bodies;
  for (std::size_t i = 0; i < 27; ++i) {
    const glm::dvec3 position = compute_lattice_position(i, 3, 2.5) - 2.5 * y_axis;
    bodies.push_back(
        world.add(colliders[i % colliders.size()], {.position = position,
                                                    .rotation = random.rotation(),
                                                    .velocity = 0.3 * random.in_cube() - position + x_axis,
                                                    .angular_velocity = random.in_cube() + y_axis,
                                                    .density = 1,
                                                    .restitution = 0.3F}));
  }

  struct Totals {
    glm::dvec3 linear_momentum{0};
    glm::dvec3 angular_momentum{0};
    double kinetic_energy = 0;
  };
  const auto compute_totals = [&] {
    Totals totals;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const auto& [mass, center, inertia] = colliders[i % colliders.size()].mass();  // The density is 1.
      const Transform pose = world.pose(bodies[i]);
      const glm::dvec3 velocity = world.velocity(bodies[i]);
      const glm::dvec3 angular_velocity = world.angular_velocity(bodies[i]);
      const glm::dvec3 momentum_about_center =
          pose.rotation * (inertia * (glm::conjugate(pose.rotation) * angular_velocity));
      totals.linear_momentum += mass * velocity;
      totals.angular_momentum += mass * glm::cross(pose(center), velocity) + momentum_about_center;
      totals.kinetic_energy +=
          (mass * glm::dot(velocity, velocity) + glm::dot(angular_velocity, momentum_about_center)) / 2;
    }
    return totals;
  };
  const Totals before = compute_totals();
  simulate_for(world, 2);
  const Totals after = compute_totals();
  EXPECT_LT(glm::distance(before.linear_momentum, after.linear_momentum),
            1e-4 * glm::length(before.linear_momentum));
  EXPECT_LT(glm::distance(before.angular_momentum, after.angular_momentum),
            0.03 * glm::length(before.angular_momentum));
  EXPECT_LT(after.kinetic_energy, 0.6 * before.kinetic_energy);
}

TEST_F(Motion, ElasticCollisionExchangesVelocities) {
  world.set_gravity({});
  const Body first = world.add(sphere, {.velocity = 3.0 * x_axis, .restitution = 1});
  const Body second = world.add(sphere, {.position = 2.02 * x_axis});
  simulate_for(world, 1);
  EXPECT_NEAR(world.velocity(first).x, 0, 1e-4);
  EXPECT_NEAR(world.velocity(second).x, 3, 1e-4);
}

// The Dzhanibekov effect: rotation about the intermediate principal axis, which is x here, is unstable.
TEST_F(Motion, IntermediateAxisFlipConservesAngularMomentum) {
  const Collider box(Shape::box({1, 2, 0.3}));
  const glm::dmat3& inertia = box.mass().inertia;
  const glm::dvec3 initial_angular_velocity(6, 0.05, 0);
  const Body body = world.add(box, {.angular_velocity = initial_angular_velocity, .gravity_scale = 0});
  double min_axis_alignment = 1;
  for (int step = 0; step < 300; ++step) {
    world.step();
    const glm::dquat rotation = world.pose(body).rotation;
    min_axis_alignment = std::min(min_axis_alignment, (rotation * x_axis).x);
    const glm::dvec3 momentum =
        rotation * (inertia * (glm::conjugate(rotation) * world.angular_velocity(body)));
    ASSERT_LT(glm::distance(momentum, inertia * initial_angular_velocity), 0.01 * glm::length(momentum));
  }
  EXPECT_LT(min_axis_alignment, -0.95);
}

}  // namespace
}  // namespace orrery::test
