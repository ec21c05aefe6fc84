// Reshapes the covers of moving parts, and redistributes their spheres, so that they rarely overlap in poses
// where the meshes do not.
#pragma once

#include <orrery/cover/fit.hpp>

#include "cover/progress_tracker.hpp"

#include <glm/mat4x3.hpp>

namespace orrery::detail::cover {

/// A rigid part. Lengths are in the units that all parts share.
struct OverlapPart {
  /// The mesh whose cover may change, or null.
  const CoverPart* source = nullptr;
  /// The initial cover of `source`, which must meet `max_overshoot`.
  Cover cover{};
  /// Spheres of the part that never change.
  std::vector<DSphere> fixed_spheres{};
  double max_overshoot = 0;
  /// The loss when the overshoot equals `max_overshoot`. A loss of 1 is an overlap in every scenario.
  float overshoot_weight = 0;
  /// Whether the part keeps the number of spheres in `cover`.
  bool is_count_fixed = false;
};

/// Two parts in a relative pose.
struct Encounter {
  std::uint32_t part_a;
  std::uint32_t part_b;
  /// The rigid transform from the space of `part_b` to that of `part_a`.
  glm::mat4x3 b_to_a;
};

/// An encounter in which the spheres must stay apart.
struct RequiredClearance {
  Encounter encounter;
  float distance = 0;
  /// Scales the loss of a violation.
  float weight = 1;
};

struct OverlapProblem {
  std::vector<OverlapPart> parts;
  /// Random poses of all the parts, each reduced to its encounters at close range. The fit minimises the
  /// fraction of scenarios with an overlap.
  std::vector<std::vector<Encounter>> scenarios;
  std::vector<RequiredClearance> clearances;
  /// The largest overshoot of the initial covers, which is the length scale of the search.
  double initial_overshoot = 0;
};

/// Returns a certified cover for each of `problem.parts`, within its `max_overshoot`, or `OverlapPart::cover`
/// if it has no source. The total sphere count is at most the initial one.
std::vector<Cover> minimize_overlaps(const OverlapProblem& problem, const CoverOptions& options,
                                     const ProgressCallback& report_progress);

}  // namespace orrery::detail::cover
