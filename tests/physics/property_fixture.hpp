// Random inputs for the property tests, over the ranges that docs/physics.md promises.
#pragma once

#include <orrery/assets/generate.hpp>

#include "physics/physics_fixture.hpp"

#include <cstdlib>

namespace orrery::test {

inline constexpr double min_size = 2e-3;
inline constexpr double max_size = 100;
inline constexpr double max_mass_ratio = 1000;
inline constexpr double max_speed = 500;

/// One seeded trial of a property, in a world with default settings.
struct Trial {
  /// The first two trials have the smallest and the largest size.
  explicit Trial(int trial_index)
      : index(trial_index),
        random(trial_index),
        size(index < 2 ? std::array{min_size, max_size}[index] : random.log_uniform(min_size, max_size)) {}

  /// The time in which a body falls by half of `size`.
  [[nodiscard]] double get_fall_time() const { return std::sqrt(size / gravity); }
  /// Returns a mass ratio, which is the largest in a third of the trials.
  double draw_mass_ratio() {
    return random.index(3) == 0 ? max_mass_ratio : random.log_uniform(1, max_mass_ratio);
  }
  /// Returns a speed of at least `min_speed`, which is the largest in a third of the trials.
  double draw_speed(double min_speed) {
    return random.index(3) == 0 ? max_speed : random.log_uniform(min_speed, max_speed);
  }

  /// Returns a convex shape of a random kind that touches each face of a cube with the side `size`.
  Shape draw_shape() {
    const double radius = size / 2;
    switch (random.index(5)) {
      case 0: return Shape::sphere(radius);
      case 1: return Shape::cylinder(radius, size);
      case 2: return Shape::hull(make_box(glm::vec3(static_cast<float>(size))).positions);
      default: return Shape::box(glm::dvec3(size));
    }
  }

  /// Returns a box with `extents`, as a box, a hull or a closed mesh.
  Shape draw_static_box(const glm::dvec3& extents) {
    const std::size_t kind = random.index(3);
    if (kind == 0) return Shape::box(extents);
    const Mesh mesh = make_box({1, 1, 1});
    return (kind == 1 ? Shape::hull(mesh.positions) : Shape::mesh({mesh.positions, mesh.triangles}))
        .scaled(extents);
  }

  /// Adds a static floor whose top is the plane y = 0.
  Body add_floor(float friction = 0.5F) {
    return world.add(Shape::box(size * glm::dvec3(400, 1, 400)),
                     {.type = BodyType::fixed, .position = -size / 2 * y_axis, .friction = friction});
  }

  [[nodiscard]] glm::dvec3 get_position(Body body) const { return world.pose(body).position; }
  [[nodiscard]] int count_steps(double seconds) const {
    return static_cast<int>(std::ceil(seconds / world.settings().step));
  }

  int index;
  Random random;
  /// The width of the trial's bodies, in metres.
  double size;
  World world;
};

/// Returns the kinetic energy of `body`, plus its potential energy in the gravity of `world`.
inline double compute_energy(const World& world, Body body) {
  const MassProperties properties = world.collider(body).mass();
  const Transform pose = world.pose(body);
  const glm::dvec3 spin = glm::conjugate(pose.rotation) * world.angular_velocity(body);
  return world.mass(body) * (glm::dot(world.velocity(body), world.velocity(body)) / 2 +
                             glm::dot(spin, properties.inertia * spin) / (2 * properties.volume) -
                             glm::dot(world.settings().gravity, pose(properties.center)));
}

/// Calls `check(trial)` for `count` trials. The environment variable ORRERY_TRIAL_FACTOR multiplies that
/// number.
template <class Check>
void for_each_trial(int count, const Check& check) {
  const char* factor = std::getenv("ORRERY_TRIAL_FACTOR");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (factor != nullptr) count *= std::stoi(factor);
  for (int index = 0; index < count; ++index) {
    Trial trial(index);
    SCOPED_TRACE(testing::Message() << "trial " << index << ", size " << trial.size);
    check(trial);
  }
}

}  // namespace orrery::test
