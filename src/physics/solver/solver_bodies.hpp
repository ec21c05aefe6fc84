// The solver's representation of bodies. Angular velocities are scaled: expressed along the principal axes of
// inertia and multiplied by the square root of each moment. One Jacobian vector then both measures a
// constraint's speed and applies its impulse, with no inertia matrix, and the kinetic energy does not depend
// on the rotation.
#pragma once

#include "collision/bvh/bvh8.hpp"

#include <glm/gtc/quaternion.hpp>

namespace orrery::detail::physics {

using namespace collision;

/// A linear and a scaled angular velocity, or the corresponding displacement.
struct alignas(32) Motion {
  glm::vec4 linear{0};
  glm::vec4 angular{0};

  Motion operator+(const Motion& other) const { return {linear + other.linear, angular + other.angular}; }
  Motion operator-(const Motion& other) const { return {linear - other.linear, angular - other.angular}; }
  Motion operator*(float scale) const { return {linear * scale, angular * scale}; }
};

struct alignas(64) SolverBody {
  Motion velocity;
  /// The displacement since the start of the interval.
  Motion displacement;
};

/// Contact Jacobians are constant during an interval, so each substep's warm start equals the previous one
/// plus the solver's velocity change. That takes one sum per body instead of a pass over the constraints.
struct alignas(64) WarmStart {
  /// The velocity that forces and accumulated constraint impulses add in one substep.
  Motion velocity_delta;
  /// The velocity after the warm start, and before the solver pass of the current substep.
  Motion velocity_before_solve;
};

/// A body's inverse mass and inertia, and its rotation. Quaternions are stored as (x, y, z, w).
struct alignas(64) SolverFrame {
  /// The rotation from the principal axes to world space. It omits any spin that leaves the inertia
  /// unchanged, so the contacts of a wheel stay at its bottom.
  glm::vec4 axes{0, 0, 0, 1};
  /// The world-space rotation of the body since the start of the interval.
  glm::vec4 rotation_delta{0, 0, 0, 1};
  /// Along each principal axis. It is 0 for a locked axis.
  glm::vec4 inverse_sqrt_inertia{0};
  /// Along each world axis. It is 0 for a locked axis.
  glm::vec4 inverse_mass{0};

  [[nodiscard]] glm::quat get_axes() const { return {axes.w, axes.x, axes.y, axes.z}; }
  /// Converts the world-space torque or angular Jacobian `v` to scaled coordinates.
  [[nodiscard]] glm::vec3 to_scaled(const glm::vec3& v) const {
    return glm::vec3(inverse_sqrt_inertia) * (glm::conjugate(get_axes()) * v);
  }
  /// Converts the scaled angular velocity or displacement `v` to world space.
  [[nodiscard]] glm::vec3 from_scaled(const glm::vec3& v) const {
    return get_axes() * (glm::vec3(inverse_sqrt_inertia) * v);
  }
};

/// Arrays indexed by slot: the dynamic bodies of a batch, its kinematic bodies, and the dummy slots of its
/// regions.
struct SolverBodies {
  std::vector<SolverBody> motions;
  std::vector<WarmStart> warm_starts;
  std::vector<SolverFrame> frames;
};

/// The slots of up to eight constraints that share no dynamic body, for their bodies a and b. A body that is
/// not dynamic is written to a dummy slot.
struct WideSlots {
  std::array<LeafIds, 2> read;
  std::array<LeafIds, 2> write;
};

/// Eight quaternions as a structure of arrays.
struct Quat8 {
  Vec3x8 vector;
  Float8 scalar;

  void set(unsigned lane, const glm::quat& rotation) {
    vector.set(lane, {rotation.x, rotation.y, rotation.z});
    scalar[lane] = rotation.w;
  }
};

/// The coefficients of a soft constraint, which acts as a damped spring: Catto, "Solver2D", 2024.
struct Softness {
  float bias_rate = 0;
  float mass_scale = 1;
};

/// The timing of an interval's substeps.
struct Substep {
  /// The angular frequency of a constraint, divided by the substep rate. One iteration acts as a spring with
  /// a phase of 1, so a stiffer constraint would add energy.
  static constexpr float constraint_phase = 0.8F;

  /// The duration of a substep in seconds. It is 0 in an interval that only resolves an impact.
  float h = 0;
  /// The nominal number of substeps per second, which sets the stiffness. `h * rate` is at most about 1.
  float rate = 0;
  /// The rate that the settings specify.
  float min_rate = 0;
  /// The duration of the whole step. A point that does not close its separation in that time has no impact.
  float step = 0;
  /// The time from the start of the interval to the middle of the current substep.
  float time = 0;

  [[nodiscard]] Softness get_softness(float damping_ratio) const {
    const float frequency = constraint_phase * rate;
    const float sum = 2 * damping_ratio + frequency * h;
    return {frequency / sum, frequency * h * sum / (1 + frequency * h * sum)};
  }
  /// Returns the static deflection of a constraint whose impulse changes its speed by 1 m/s in each substep.
  [[nodiscard]] float get_compliance() const {
    return 1 / (constraint_phase * constraint_phase * rate * rate * h);
  }
};

/// The solver's passes.
enum class Pass : std::uint8_t {
  /// Sums the impulses of the previous interval into the warm start.
  warm_start,
  /// Solves one substep, with a bias that corrects position errors.
  solve,
  /// Removes the velocity that the position bias of contacts added.
  relax,
  /// Selects the contacts that the substeps have stopped, so that `impact` passes give them their rebound
  /// speeds.
  begin_rebound,
  /// Selects the elastic contacts that are approaching, and all inelastic ones.
  begin_elastic_round,
  /// Adds the restitution impulse to the minimum of each selected contact.
  begin_expansion,
  /// Selects every contact that touches.
  begin_inelastic_round,
  /// Solves the joints and the selected contacts for velocity alone.
  impact,
};

/// What a pass reports.
struct PassResult {
  /// For `Pass::impact`, the largest squared change of a constraint's speed, and the sum of those squares
  /// times the effective masses.
  float max_squared_residual = 0;
  float residual_energy = 0;
  /// For the passes that select contacts, the largest approach speed among them.
  float max_approach_speed = 0;
  /// For `Pass::begin_elastic_round`, whether it selected an elastic contact.
  bool has_elastic_impact = false;

  void merge(const PassResult& other) {
    max_squared_residual = std::max(max_squared_residual, other.max_squared_residual);
    residual_energy += other.residual_energy;
    max_approach_speed = std::max(max_approach_speed, other.max_approach_speed);
    has_elastic_impact |= other.has_elastic_impact;
  }
};

}  // namespace orrery::detail::physics
