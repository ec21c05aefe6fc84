#pragma once

#include "cover/progress_tracker.hpp"
#include "cover/sampled_part.hpp"
#include "cover/sphere_optimizer.hpp"

#include <random>

namespace orrery::detail::cover {

/// Searches for the best cover of one part with a given number of spheres.
class PartFitter {
 public:
  using SphereState = SphereOptimizer::SphereState;

  /// Starts with one sphere.
  PartFitter(const CoverPart& part, const CoverOptions& options);

  [[nodiscard]] const CoverMesh& mesh() const { return part_.mesh; }
  [[nodiscard]] std::size_t sphere_count() const { return optimizer_.spheres.size(); }
  /// The overshoot of the current spheres on the samples, in the part's units. The certified overshoot is
  /// usually slightly higher.
  [[nodiscard]] double estimated_overshoot() const {
    return estimated_overshoot_ * part_.mesh.to_world().scale + 2 * part_.rounding;
  }

  /// Adds or removes spheres until there are `count`, and reoptimises their centres.
  void set_sphere_count(std::size_t count);
  /// Runs a local search that moves spheres from where they are least useful to where they are most useful.
  /// Its cost is proportional to `effort`.
  void run_local_search(double effort, const ProgressCallback& report_progress);
  /// Refines the spheres against the exact mesh, and returns a certified cover in the part's coordinates.
  /// `effort` increases the number of refinement rounds.
  [[nodiscard]] Cover build_cover(double effort, const ProgressCallback& report_progress);

  /// The state of the search, which `restore_spheres` can return to.
  [[nodiscard]] const std::vector<SphereState>& spheres() const { return optimizer_.spheres; }
  void restore_spheres(const std::vector<SphereState>& saved_spheres);

 private:
  /// Sets `estimated_overshoot_` to the smallest target overshoot that the spheres meet on the samples, and
  /// then sets the optimiser's target to `target_ratio` times that.
  void update_estimate(float target_ratio);
  /// Tests the spheres against the exact mesh, and adds the points that they miss or barely cover to the
  /// samples. With `find_obstacles`, it also adds an obstacle wherever they overshoot by more than the
  /// samples predict. Returns spheres with the current centres that cover the mesh, without the redundant
  /// ones.
  std::vector<DSphere> add_counterexamples(bool find_obstacles);

  SampledPart part_;
  SphereOptimizer optimizer_;
  std::mt19937_64 random_;
  /// The estimated overshoot of the minimal enclosing sphere, in normalised units.
  float single_sphere_overshoot_ = 0;
  /// The estimated overshoot of the current spheres, in normalised units.
  float estimated_overshoot_ = 0;
  /// The count at which `set_sphere_count` last added counterexamples.
  std::size_t last_checked_count_ = 0;
};

}  // namespace orrery::detail::cover
