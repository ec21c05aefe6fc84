// A part's mesh and its samples, with the exact tests that correct the samples and certify a cover.
#pragma once

#include <orrery/cover/fit.hpp>

#include "cover/sample_set.hpp"

namespace orrery::detail::cover {

/// The margin of radii and overshoots, in normalised units. It exceeds the displacement of a vertex by
/// welding, plus the rounding error of the coverage proof.
inline constexpr float cover_error_margin = 4 * float_error_bound;

/// Converts `plane` to the normalised coordinates that `to_world` maps from.
std::optional<glm::dvec4> to_normalized_plane(const std::optional<glm::dvec4>& plane,
                                              const Similarity& to_world);

struct SampledPart {
  /// Starts with no sample points.
  SampledPart(const CoverPart& part, bool weight_by_density);
  SampledPart(const SampledPart&) = delete;
  SampledPart& operator=(const SampledPart&) = delete;

  /// Adds an obstacle wherever `normalized_spheres` overshoot by more than `expected_overshoot`. It takes
  /// effect at the next `add_missing_points`.
  void add_missing_obstacles(std::span<const DSphere> normalized_spheres, double expected_overshoot);
  /// Adds the points of the mesh that `normalized_spheres` miss, or contain by less than `min_depth`, to the
  /// samples. Then sets their radii so that they cover the mesh; a redundant sphere becomes empty.
  void add_missing_points(std::span<DSphere> normalized_spheres, double min_depth);
  /// Converts `normalized_spheres`, which cover the mesh, to the part's coordinates with outward rounding,
  /// and bounds their overshoot.
  [[nodiscard]] Cover certify_cover(std::vector<DSphere> normalized_spheres) const;

  CoverMesh mesh;
  /// `CoverPart::floor` with a unit normal, in the part's coordinates.
  std::optional<glm::dvec4> floor;
  /// `CoverPart::rounding`, in the part's units.
  double rounding;
  SampleSet samples;
};

}  // namespace orrery::detail::cover
