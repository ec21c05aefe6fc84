// The search for the spheres of one part, while the other parts are held fixed.
#pragma once

#include "cover/overlap/encounter_index.hpp"
#include "cover/overlap/overlap_optimizer.hpp"
#include "cover/sampled_part.hpp"

namespace orrery::detail::cover {

class PartSearch {
 public:
  /// The part's spheres with one more or one fewer.
  struct CountTrial {
    OverlapOptimizer optimizer;
    /// The increase in the loss, which is negative for an improvement.
    double loss_change;
  };

  /// Starts with the minimum sphere count that meets the part's limit on the overshoot, unless its count is
  /// fixed. The part must have a source, and `problem` must outlive this object.
  PartSearch(const OverlapProblem& problem, std::size_t part_index, const CoverOptions& options);

  [[nodiscard]] std::size_t part_index() const { return part_index_; }
  [[nodiscard]] std::size_t sphere_count() const { return optimizer_.spheres().size(); }
  [[nodiscard]] bool is_count_fixed() const { return settings_.is_count_fixed; }
  /// Returns the loss that would vanish with the overshoot, to first order.
  [[nodiscard]] double estimate_overshoot_loss() const { return optimizer_.estimate_overshoot_loss(); }

  /// Writes the current spheres to `index`. The functions below do so too.
  void publish_spheres(EncounterIndex& index) const;
  /// Adds `added_count` spheres, and optimises them all.
  void grow_spheres(EncounterIndex& index, const OverlapSmoothing& smoothing, std::size_t added_count);
  /// Optimises the spheres, and tries to relocate some. With `try_counts`, it also sets `larger` and
  /// `smaller`.
  void improve_spheres(EncounterIndex& index, const OverlapSmoothing& smoothing, bool try_counts);
  /// Makes `trial`, which is `larger` or `smaller`, the current state, and discards both.
  void accept_trial(std::optional<CountTrial>& trial, EncounterIndex& index);
  /// Alternates short descents with exact tests, and keeps the best spheres that cover the exact mesh.
  void refine_exactly(EncounterIndex& index, const OverlapSmoothing& smoothing, int round_count);

  /// Returns the result of `refine_exactly`. If that exceeds the limit on the overshoot, returns a cover that
  /// minimises the overshoot with no more spheres, or nothing if that exceeds it too.
  [[nodiscard]] std::optional<Cover> build_cover();

  std::optional<CountTrial> larger;
  std::optional<CountTrial> smaller;

 private:
  /// The numbers of spheres that a trial removes and then inserts.
  struct Change {
    std::size_t removed_count;
    std::size_t inserted_count;
  };
  struct Trial {
    OverlapOptimizer optimizer;
    double loss;
  };

  /// Returns the initial spheres, in normalised coordinates.
  [[nodiscard]] std::vector<DSphere> make_initial_spheres(const CoverOptions& options) const;
  /// Adds the points and obstacles at which the exact mesh contradicts the samples. Returns spheres with the
  /// current centres that cover the mesh.
  std::vector<DSphere> correct_samples();
  [[nodiscard]] OverlapLoss gather_loss(EncounterIndex& index, const OverlapSmoothing& smoothing) const;
  /// Applies each of `changes` to a copy of the spheres, and runs a descent on it.
  std::vector<Trial> run_trials(const OverlapLoss& loss, std::span<const Change> changes);

  std::size_t part_index_;
  const OverlapPart& settings_;
  SampledPart part_;
  /// In normalised units.
  float max_overshoot_;
  /// The overshoot for which obstacles are sampled, in normalised units.
  float target_overshoot_;
  OverlapOptimizer optimizer_;
  std::mt19937_64 random_;
  /// The result of `refine_exactly`, in normalised coordinates.
  std::vector<DSphere> covering_spheres_;
};

}  // namespace orrery::detail::cover
