// Optimises sphere centres against a SampleSet. Radii are implicit.
//
// A centre's depth is its signed distance from the nearest obstacle, so a sphere with radius depth + t
// overshoots by t. A sample point's required overshoot is the smallest t at which some sphere contains it.
// The objective to minimise is the largest required overshoot.
#pragma once

#include "cover/sample_set.hpp"

#include <random>

namespace orrery::detail::cover {

/// Returns a uniform value in [0, 1). Unlike std::uniform_real_distribution, it is the same in every standard
/// library.
inline float draw_uniform(std::mt19937_64& random) { return static_cast<float>(random() >> 40U) * 0x1p-24F; }

/// Eight spheres. A point at `distance` from a centre requires an overshoot of `distance * weight - offset`.
struct SphereBlock {
  Vec3x8 centers{};
  Float8 weights{};
  Float8 offsets{};
};

class SphereOptimizer {
 public:
  struct SphereState {
    glm::vec3 center{0};
    float depth = 0;
    /// The reciprocal of the nearest obstacle's tolerance scale. It multiplies the difference between an
    /// overshoot and `target_overshoot`.
    float weight = 1;
    /// The gradient of a smoothed `depth` with respect to `center`.
    glm::vec3 depth_gradient{0};
    /// A Verlet list: the obstacle blocks that can determine `depth` while `center` is within `list_margin`
    /// of `list_center`. A negative margin marks the list as stale.
    std::vector<std::uint32_t> nearby_obstacle_blocks{};
    glm::vec3 list_center{0};
    float list_margin = -1;
  };

  /// The required overshoots of one block of sample points.
  struct RequiredOvershoots {
    /// The minimum over all spheres.
    Float8 best;
    /// An upper bound on the minimum over all spheres except the best one.
    Float8 second_best;
    /// The index of the best sphere, as a float.
    Float8 best_sphere_indices;
  };

  /// `sample_set` must outlive this object and its copies.
  explicit SphereOptimizer(const SampleSet& sample_set) : samples(&sample_set) {}

  /// Returns the value of `SphereBlock::offsets` for `sphere`.
  [[nodiscard]] float compute_offset(const SphereState& sphere) const {
    return (sphere.depth + target_overshoot) * sphere.weight - target_overshoot;
  }
  /// Returns the radius at which `sphere` has the weighted overshoot `overshoot`.
  [[nodiscard]] float compute_radius(const SphereState& sphere, float overshoot) const {
    return (overshoot + compute_offset(sphere)) / sphere.weight;
  }

  /// Sets `target_overshoot`, invalidates the Verlet lists and calls `evaluate`. It must also be called after
  /// the samples change.
  void set_target_overshoot(float overshoot);
  /// Updates every sphere's depth, `required_overshoots` and `max_required_overshoot`. `smoothing_distance`
  /// is passed to `update_depth`.
  void evaluate(float smoothing_distance = 0);
  /// Updates `required_overshoots` and `max_required_overshoot` for the spheres in `blocks`, whose padding
  /// lanes must have an offset of negative infinity. It does not read `spheres`.
  void evaluate_points(std::span<const SphereBlock> blocks);
  /// Updates the depth and weight of `sphere`. If `smoothing_distance` is nonzero, it also updates the depth
  /// gradient, as a weighted mean over the obstacles that are at most that much farther than the nearest.
  void update_depth(SphereState& sphere, float smoothing_distance) const;

  /// Runs `step_count` steps of gradient descent on the p-norm of the required overshoots. log2(p) rises from
  /// `first_log2_exponent` to `last_log2_exponent` in equal stages. A low p balances all the points, and a
  /// high p approaches the maximum.
  void run_descent(int step_count, int first_log2_exponent, int last_log2_exponent);
  /// Returns the power mean of the required overshoots, with exponent 2^`log2_exponent`.
  [[nodiscard]] float compute_power_mean(int log2_exponent) const;
  /// Returns how much adding `sphere` would reduce the sum of (required overshoot / its maximum)^4.
  [[nodiscard]] float compute_insertion_gain(const SphereState& sphere) const;
  /// Appends `sphere`, whose depth must be up to date. Of the evaluation results, it updates only
  /// `RequiredOvershoots::best`.
  void add_sphere(SphereState sphere);

  const SampleSet* samples;
  std::vector<SphereState> spheres;
  /// One for each of `samples->point_blocks`.
  std::vector<RequiredOvershoots> required_overshoots;
  /// The overshoot for which depths are computed. An obstacle is ignored if its radius is at most this times
  /// its tolerance scale, because no penetration into it can exceed the target.
  float target_overshoot = 0;
  float max_required_overshoot = 0;
};

}  // namespace orrery::detail::cover
