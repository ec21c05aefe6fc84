// Optimises the centres and radii of one part's spheres against its intruders, subject to covering its
// samples.
//
// Coverage is an exponential penalty on each sample point's distance outside its best sphere. The penalties
// are normalised so that together they balance the loss's pressure on the radii, which makes them the
// Lagrange multipliers of the constraints as the temperature falls. The steps are those of Kingma and Ba,
// "Adam: a method for stochastic optimization", 2015, with one second moment for each sphere.
#pragma once

#include "cover/overlap/intruders.hpp"
#include "cover/sphere_optimizer.hpp"

#include <random>

namespace orrery::detail::cover {

/// The terms of one part's loss, in its normalised coordinates.
struct OverlapLoss {
  /// The fraction of `max_overshoot` above which a barrier resists the overshoot.
  static constexpr float barrier_start = 0.88F;

  /// The random scenarios, which are evaluated in batches.
  IntruderSet scenarios;
  /// The required clearances, which are all evaluated at each step.
  IntruderSet clearances;
  float max_overshoot;
  /// `OverlapPart::overshoot_weight`.
  float overshoot_weight;
};

class OverlapOptimizer {
 public:
  /// The temperatures of a descent, as fractions of the typical overshoot. Its step lengths follow them.
  struct Schedule {
    int step_count;
    float first_temperature;
    float last_temperature;
  };

  /// `samples` must outlive this object and its copies. Overshoots are measured against the obstacles whose
  /// radius exceeds `target_overshoot`.
  OverlapOptimizer(const SampleSet& samples, std::span<const DSphere> spheres, float target_overshoot);

  /// The spheres, which cover the samples. A redundant sphere has a radius of 0.
  [[nodiscard]] std::span<const Sphere> spheres() const { return spheres_; }
  /// Returns the pressure-weighted mean overshoot of the spheres, as of the last descent.
  [[nodiscard]] float estimate_typical_overshoot() const;
  /// Returns the sum of each sphere's pressure times its overshoot, plus the barrier, as of the last descent.
  [[nodiscard]] double estimate_overshoot_loss() const;

  /// Must be called after the samples change.
  void invalidate_obstacle_lists();
  /// Sets the radius of each sphere; a negative one becomes 0.
  void set_radii(std::span<const DSphere> spheres);
  /// Adds `count` spheres at the points that hold the most costly spheres in place.
  void insert_spheres(std::size_t count, std::mt19937_64& random);
  /// Removes `count` spheres, preferring those under the least pressure.
  void remove_spheres(std::size_t count, std::mt19937_64& random);

  /// Runs a stochastic gradient descent on `loss`. `first_batch` selects the first batch of scenarios.
  void run_descent(const OverlapLoss& loss, const Schedule& schedule, std::size_t first_batch);
  /// Gives each sphere the smallest radius that contains the sample points for which it is the best.
  void fit_radii();
  /// Returns the loss of the current spheres, on all scenarios.
  [[nodiscard]] double compute_loss(const OverlapLoss& loss);

 private:
  struct SphereData {
    SphereOptimizer::SphereState obstacle_state;
    /// The radius that assigns the sample points to spheres, and that the descent moves.
    float assignment_radius = 0;
    float overshoot = 0;
    /// A moving average of the loss's derivative with respect to the radius, without `barrier_pressure`.
    float pressure = 1;
    /// The derivative of the barrier on the overshoot, which is too erratic to predict anything from.
    float barrier_pressure = 0;
  };

  /// Assigns the sample points to spheres, and sets the radii of `spheres_` to contain them. Writes each
  /// sphere's sum of penalty gradients at `temperature` to `pulls`: toward its points in xyz, and their total
  /// weight in w.
  void assign_points(float temperature, std::vector<glm::vec4>& pulls);
  /// Returns the loss of the overshoots. Unless `gradients` is empty, adds its gradient to them.
  double evaluate_overshoots(const OverlapLoss& loss, float smoothing_distance,
                             std::span<glm::vec4> gradients);

  /// Evaluates points and depths. Its own spheres are unused.
  SphereOptimizer evaluator_;
  std::vector<Sphere> spheres_;
  std::vector<SphereData> data_;
  /// The barrier's part of the last evaluated loss.
  double barrier_loss_ = 0;
};

}  // namespace orrery::detail::cover
