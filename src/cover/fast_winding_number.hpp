#pragma once

#include "collision/shape/shape_data.hpp"

namespace orrery::detail::cover {

using namespace collision;

/// Approximates a mesh's generalised winding number to about 0.02, in logarithmic time for any number of
/// boundary edges.
class FastWindingNumber {
 public:
  /// The far-field approximation of each child of a BVH node as a single oriented area element.
  struct Dipoles {
    /// The area-weighted centroids.
    Vec3x8 centers;
    /// The sums of area times unit normal.
    Vec3x8 vector_areas;
    /// A query closer to the centre than this radius must descend into the child.
    Float8 squared_near_radii;
  };

  /// `surface_bvh` is the BVH of `mesh`, or of a subdivision of it. Both must outlive this object.
  FastWindingNumber(const ShapeData& mesh, const PrimitiveBvh& surface_bvh);

  /// Returns the approximate winding number at `point`.
  [[nodiscard]] double evaluate(const glm::vec3& point) const;

 private:
  struct AreaMoments;

  /// Fills `dipoles_` for the subtree of the node or leaf `child`, and returns the subtree's moments.
  AreaMoments build_dipoles(std::uint32_t child);

  /// The triangles whose solid angles are summed.
  [[nodiscard]] const PrimitiveBvh& source_bvh() const { return hole_caps_ ? *hole_caps_ : surface_bvh_; }

  const PrimitiveBvh& mesh_bvh_;
  const PrimitiveBvh& surface_bvh_;
  /// Triangles that cap the holes, used instead of the mesh when they are much cheaper to sum: almost every
  /// query is in the near field of a long sliver. The caps have the same boundary as the mesh, so the mesh
  /// minus the caps is closed, and counting ray crossings gives the difference of their winding numbers.
  std::optional<PrimitiveBvh> hole_caps_;
  /// One for each node of `source_bvh()`.
  std::vector<Dipoles> dipoles_;
};

}  // namespace orrery::detail::cover
