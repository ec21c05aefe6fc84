#pragma once

#include "cover/decomposition/hull_fitter.hpp"
#include "cover/decomposition/hull_overshoot.hpp"
#include "cover/decomposition/segment.hpp"

namespace orrery::detail::cover {

/// A segment of the mesh, with the hull that encloses it.
struct FittedSegment {
  FittedSegment() = default;
  /// Fits the hull and estimates its overshoot. `hints` are points whose overshoot may be high.
  FittedSegment(MeshSegment source, const HullFitter& fitter, RandomEngine::result_type seed,
                std::span<const glm::dvec3> hints = {});

  /// Whether the segment contains nothing of the mesh.
  [[nodiscard]] bool is_empty() const { return hull.vertices.empty(); }
  /// Returns the quantity whose maximum the search minimises.
  [[nodiscard]] double get_error() const { return std::max(estimate.overshoot, hull.rest_error); }

  MeshSegment segment;
  /// Samples of the triangles of `segment`.
  std::vector<TriangleSample> samples;
  OuterHull hull;
  OvershootEstimate estimate;
  /// A proven upper bound on the hull's overshoot, once that has been computed.
  std::optional<double> max_overshoot;
  /// Each segment has its own random sequence, so the order in which threads process them does not matter.
  RandomEngine random;
  /// The number of cuts that have left all of the segment on one side.
  int failed_cut_count = 0;
  /// The key of the segment in a UnionErrorCache.
  std::uint32_t id = no_index;
};

}  // namespace orrery::detail::cover
