#include "cover/decomposition/fitted_segment.hpp"

namespace orrery::detail::cover {
namespace {

/// Whether `point` is inside the part of `cell`, or inside `mesh` if the cell has no part.
bool is_solid_at(const glm::dvec3& point, const SegmentCell& cell, const CoverMesh& mesh) {
  if (!cell.part) return mesh.contains(point);
  return is_in_bounding_box(mesh.data(), point) &&
         count_signed_crossings(*cell.part, make_crossing_ray(point, mesh.data().box.center)) != 0;
}

}  // namespace

FittedSegment::FittedSegment(MeshSegment source, const HullFitter& fitter, RandomEngine::result_type seed,
                             std::span<const glm::dvec3> hints)
    // A seed is an output of the parent's engine. Unchanged, it would continue the parent's sequence.
    : segment(std::move(source)), random(seed ^ 0x2545F491U) {
  std::vector<glm::dvec3> points = segment.vertices;
  for (SegmentCell& cell : segment.cells) {
    for (SimplePolytope::Vertex& vertex : cell.polytope.vertices) {
      // The vertex's value caches the containment test.
      if (std::isnan(vertex.value)) vertex.value = is_solid_at(vertex.position, cell, *fitter.mesh) ? 1 : 0;
      if (vertex.value == 1) points.push_back(vertex.position);
    }
  }
  if (points.empty()) return;
  constexpr std::size_t sample_count = 96;
  hull = fitter.enclose_points(points);
  samples = sample_triangles(segment, segment.triangles.size(), sample_count, random).samples;
  estimate = estimate_overshoot(*fitter.mesh, hull, samples, hints, random);

  // A cell that the hull does not reach contains nothing of the mesh.
  std::erase_if(segment.cells, [&](const SegmentCell& cell) {
    Box box;
    for (const SimplePolytope::Vertex& vertex : cell.polytope.vertices) box.extend(vertex.position);
    return !hull.box.overlaps(box);
  });
}

}  // namespace orrery::detail::cover
