// Particles obey dv/dt = acceleration - drag * v. The equation is integrated in closed form, so trajectories
// do not depend on the frame rate.
#include "scene/sprites/particle_pool.hpp"

#include "geometry/numeric.hpp"

#include <numbers>

namespace orrery::detail::scene {
namespace {

/// The exact solution over one time step, for an initial velocity v and a constant acceleration a:
///
///     new velocity = decay * v + decay_integral * a
///     displacement = decay_integral * v + decay_double_integral * a
struct DragIntegrator {
  DragIntegrator(double drag, double seconds) {
    // Below this exponent the quotients are ill-conditioned, so their limits at 0 are used.
    constexpr double min_exponent = 1e-6;
    const double exponent = drag * seconds;
    const double mean_decay = exponent < min_exponent ? 1 : -std::expm1(-exponent) / exponent;
    decay = static_cast<float>(1 - exponent * mean_decay);
    decay_integral = static_cast<float>(seconds * mean_decay);
    decay_double_integral =
        static_cast<float>(seconds * seconds * (exponent < min_exponent ? 0.5 : (1 - mean_decay) / exponent));
  }

  float decay;  ///< exp(-drag * seconds)
  float decay_integral;
  float decay_double_integral;
};

/// The bounding radius of a unit square: sqrt(2) / 2, rounded up.
constexpr float half_diagonal = 0.7072F;

}  // namespace

void ParticlePool::spawn_particle(float elapsed_seconds) {
  using std::numbers::pi_v;
  // std::minstd_rand yields 31 bits. The standard distributions are avoided because their output differs
  // between library implementations.
  const auto sample_uniform = [&](float min, float max) {
    return glm::mix(min, max, static_cast<float>(random_engine()) * 0x1p-31F);
  };
  // Returns a uniformly distributed unit vector within `half_angle` of the unit vector `axis`.
  const auto sample_cone = [&](const glm::vec3& axis, float half_angle) {
    const float cos_polar = sample_uniform(std::cos(std::min(half_angle, pi_v<float>)), 1);
    const float azimuth = sample_uniform(0, 2 * pi_v<float>);
    const float sin_polar = std::sqrt(std::max(1 - cos_polar * cos_polar, 0.0F));
    const glm::vec3 tangent = perpendicular(axis);
    const glm::vec3 bitangent = glm::cross(axis, tangent);
    return cos_polar * axis + sin_polar * (std::cos(azimuth) * tangent + std::sin(azimuth) * bitangent);
  };

  const float inverse_lifetime = 1 / sample_uniform(emitter.lifetime.x, emitter.lifetime.y);
  if (elapsed_seconds * inverse_lifetime >= 1) return;
  const glm::vec3 offset_direction = sample_cone({0, 1, 0}, pi_v<float>);
  const glm::vec3 launch_direction = sample_cone(glm::normalize(emitter.direction), emitter.spread);
  const glm::vec3 launch_velocity = launch_direction * sample_uniform(emitter.speed.x, emitter.speed.y);
  // The cube root distributes the offsets uniformly over the spawn volume.
  const glm::vec3 spawn_offset = offset_direction * (emitter.radius * std::cbrt(sample_uniform(0, 1)));
  const float angle = emitter.spin > 0 ? sample_uniform(0, 2 * pi_v<float>) : 0;
  const float angular_velocity = sample_uniform(-emitter.spin, emitter.spin);

  const DragIntegrator integrator(emitter.drag, elapsed_seconds);
  const glm::vec3 position = glm::vec3(emitter.position - origin) + spawn_offset +
                             integrator.decay_integral * launch_velocity +
                             integrator.decay_double_integral * emitter.acceleration;
  const glm::vec3 velocity =
      integrator.decay * launch_velocity + integrator.decay_integral * emitter.acceleration;
  // In the order of Attribute.
  const std::array<float, attribute_count> values{position.x,
                                                  position.y,
                                                  position.z,
                                                  velocity.x,
                                                  velocity.y,
                                                  velocity.z,
                                                  elapsed_seconds * inverse_lifetime,
                                                  inverse_lifetime,
                                                  angle,
                                                  angular_velocity / inverse_lifetime,
                                                  half_diagonal * std::max(emitter.size.x, emitter.size.y)};
  for (std::size_t i = 0; i < attribute_count; ++i) attributes[i].push_back(values[i]);
}

void ParticlePool::advance(double seconds) {
  const DragIntegrator integrator(emitter.drag, seconds);
  const std::size_t count = size();
  for (int axis = 0; axis < 3; ++axis) {
    float* const positions = attributes[position_x + axis].data();
    float* const velocities = attributes[velocity_x + axis].data();
    const float position_delta = integrator.decay_double_integral * emitter.acceleration[axis];
    const float velocity_delta = integrator.decay_integral * emitter.acceleration[axis];
    for (std::size_t i = 0; i < count; ++i) {
      positions[i] += integrator.decay_integral * velocities[i] + position_delta;
      velocities[i] = integrator.decay * velocities[i] + velocity_delta;
    }
  }

  const auto time_step = static_cast<float>(seconds);
  std::ranges::transform(attributes[age], attributes[age_rate], attributes[age].begin(),
                         [time_step](float old_age, float rate) { return old_age + rate * time_step; });
  // Swap-remove the expired particles. Iterating backward means that the moved particle was already tested.
  for (std::size_t i = count; i-- > 0;) {
    if (attributes[age][i] < 1) continue;
    for (std::vector<float>& values : attributes) {
      values[i] = values.back();
      values.pop_back();
    }
  }

  // Particle n spawns at the time n / rate. Those older than the maximum lifetime are skipped.
  const double earliest_spawn_time = std::max(time, time + seconds - emitter.lifetime.y);
  time += seconds;
  const auto count_spawned_until = [&](double end_time) {
    return static_cast<std::int64_t>(std::min(end_time, emitter.duration) * emitter.rate);
  };
  for (std::int64_t n = count_spawned_until(earliest_spawn_time) + 1; n <= count_spawned_until(time); ++n)
    spawn_particle(static_cast<float>(std::max(time - static_cast<double>(n) / emitter.rate, 0.0)));
}

}  // namespace orrery::detail::scene
