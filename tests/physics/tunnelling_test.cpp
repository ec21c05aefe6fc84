// Nothing tunnels, at any size and speed.
#include "physics/property_fixture.hpp"

namespace orrery::test {
namespace {

double get_max_norm(const glm::dvec3& v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); }

/// Returns a projectile that is at most `trial.size` wide: a compact shape, a plate or a rod.
Shape draw_projectile(Trial& trial) {
  const double thickness = std::max(trial.size * trial.random.log_uniform(0.05, 1), min_size);
  switch (trial.random.index(4)) {
    case 0: return Shape::box({trial.size, thickness, trial.size});
    case 1: return Shape::capsule(-trial.size / 2 * x_axis, trial.size / 2 * x_axis, thickness / 2);
    default: return trial.draw_shape();
  }
}

// In about one trial of 300, a moving plate spins a small projectile too fast for its contacts to follow.
TEST(Tunnelling, ProjectileAndPlate) {
  for_each_trial(1400, [](Trial& trial) {
    Random& random = trial.random;
    const double size = trial.size;
    const double speed = trial.draw_speed(size);
    const BodyType type =
        std::array{BodyType::fixed, BodyType::kinematic, BodyType::dynamic}[trial.index % 3];
    // The plate is so wide that a deflected projectile cannot pass its edge.
    const double width = 40 * size + speed / 2;
    const glm::dvec3 extents(width, std::max(size * random.log_uniform(0.01, 1), min_size), width);
    const glm::dquat rotation = random.rotation();
    const glm::dvec3 normal = rotation * y_axis;
    const double plate_speed = type == BodyType::fixed ? 0 : speed * static_cast<double>(random.index(3)) / 2;
    const double mass_ratio = trial.draw_mass_ratio();
    trial.world.set_gravity({});
    const Body plate =
        trial.world.add(type == BodyType::dynamic ? Shape::box(extents) : trial.draw_static_box(extents),
                        {.type = type,
                         .rotation = rotation,
                         .velocity = plate_speed * normal,
                         .mass = random.index(2) == 0 ? mass_ratio : 1 / mass_ratio});
    const double distance = 2 * size + random.uniform(0, speed / 30);
    const Body projectile =
        trial.world.add(draw_projectile(trial), {.position = distance * normal,
                                                 .rotation = random.rotation(),
                                                 .velocity = (plate_speed - speed) * normal,
                                                 .mass = 1,
                                                 .restitution = random.index(2) == 0 ? 0 : 0.6F});
    for (int step = 0; step < trial.count_steps(distance / speed) + 8; ++step) {
      trial.world.step();
      const Transform pose = trial.world.pose(plate);
      ASSERT_GT(glm::dot(trial.get_position(projectile) - pose.position, pose.rotation * y_axis),
                extents.y / 2)
          << "speed " << speed << ", step " << step;
    }
  });
}

TEST(Tunnelling, HeadOnCollisionConservesMomentum) {
  for_each_trial(60, [](Trial& trial) {
    const double size = trial.size;
    const double speed = trial.draw_speed(size);
    const double mass = trial.draw_mass_ratio();
    const double target_size = std::clamp(size * trial.random.log_uniform(0.01, 100), min_size, max_size);
    const double distance = size + target_size + trial.random.uniform(0, speed / 30);
    trial.world.set_gravity({});
    const Body target = trial.world.add(
        trial.index % 2 == 0 ? Shape::sphere(target_size / 2) : Shape::box(glm::dvec3(target_size)),
        {.mass = mass});
    const Body bullet = trial.world.add(
        trial.draw_shape(), {.position = distance * y_axis, .velocity = -speed * y_axis, .mass = 1});
    for (int step = 0; step < trial.count_steps(distance / speed) + 1; ++step) trial.world.step();
    for (const Body body : {target, bullet})
      EXPECT_NEAR(trial.world.velocity(body).y, -speed / (1 + mass), 5e-3 * speed) << "speed " << speed;
    EXPECT_GT(trial.get_position(bullet).y, trial.get_position(target).y);
  });
}

// Bodies that are at rest when a step begins are hit, and hit each other, within it.
TEST(Tunnelling, ElasticGasStaysInBox) {
  for_each_trial(12, [](Trial& trial) {
    const double size = trial.size;
    const double width = 8 * size;
    const double speed = std::min(trial.draw_speed(10 * size), 5000 * size);
    trial.world.set_gravity({});
    for (const glm::dvec3& normal : {x_axis, -x_axis, y_axis, -y_axis, z_axis, -z_axis}) {
      trial.world.add(
          trial.draw_static_box(glm::mix(glm::dvec3(1.1 * width), glm::dvec3(0.01 * size), glm::abs(normal))),
          {.type = BodyType::fixed, .position = width / 2 * normal});
    }
    std::vector<Body> bodies;
    bodies.reserve(8);
    for (std::size_t i = 0; i < 8; ++i) {
      bodies.push_back(trial.world.add(trial.index % 2 == 0 ? Shape::sphere(size / 2) : trial.draw_shape(),
                                       {.position = compute_lattice_position(i, 2, 2 * size),
                                        .velocity = i == 0 ? speed * trial.random.direction() : glm::dvec3(0),
                                        .mass = 1,
                                        .friction = 0,
                                        .restitution = 1}));
    }
    for (int step = 0; step < 20; ++step) {
      trial.world.step();
      double energy = 0;
      for (const Body body : bodies) {
        ASSERT_LT(get_max_norm(trial.get_position(body)), width / 2)
            << "speed " << speed << ", step " << step;
        energy += glm::dot(trial.world.velocity(body), trial.world.velocity(body));
      }
      ASSERT_LT(energy, 1.01 * speed * speed);
      if (trial.index % 2 == 0) {
        ASSERT_GT(energy, 0.98 * speed * speed) << "speed " << speed << ", step " << step;
      }
    }
  });
}

TEST(Tunnelling, SensorReportsExactlyTheBodiesThatCrossIt) {
  for_each_trial(60, [](Trial& trial) {
    const double size = trial.size;
    const double speed = trial.draw_speed(size);
    const bool is_crossing = trial.random.index(3) > 0;
    const bool is_sensor_moving = trial.index % 3 == 0;
    const double distance = 2 * size + trial.random.uniform(0, speed / 30);
    trial.world.set_gravity({});
    const Body sensor = trial.world.add(trial.draw_static_box({3 * size, min_size, 3 * size}),
                                        {.type = is_sensor_moving ? BodyType::kinematic : BodyType::fixed,
                                         .velocity = (is_sensor_moving ? speed : 0) * y_axis,
                                         .sensor = true});
    const Body body = trial.world.add(trial.draw_shape(),
                                      {.type = trial.index % 2 == 0 ? BodyType::dynamic : BodyType::kinematic,
                                       .position = {(is_crossing ? 1.9 : 2.1) * size, distance, 0},
                                       .velocity = (is_sensor_moving ? 0 : -speed) * y_axis});
    std::vector<Event::Kind> kinds;
    for (int step = 0; step < trial.count_steps(2 * distance / speed) + 2; ++step) {
      trial.world.step();
      for (const Event& event : trial.world.events()) {
        EXPECT_EQ(std::pair(event.a, event.b), std::pair(sensor, body));
        kinds.push_back(event.kind);
      }
    }
    const std::vector expected{Event::Kind::sensor_entered, Event::Kind::sensor_left};
    EXPECT_EQ(kinds, is_crossing ? expected : std::vector<Event::Kind>()) << "speed " << speed;
  });
}

}  // namespace
}  // namespace orrery::test
