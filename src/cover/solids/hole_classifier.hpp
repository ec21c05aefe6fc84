// Distinguishes the opening of a container from a face that is missing, by the shape of a hole's boundary.
#pragma once

#include "cover/decomposition/primitives.hpp"
#include "cover/solids/patches.hpp"

namespace orrery::detail::cover {

/// Returns the distance within which a surface counts as touching `hole`, and its boundary as planar.
inline double get_contact_distance(const Hole& hole) { return 0.05 * std::sqrt(hole.area); }

/// Classifies the holes of one mesh.
class HoleClassifier {
 public:
  /// `mesh` must outlive this object.
  explicit HoleClassifier(const IndexedTriangles& mesh);

  /// Whether `hole` faces down, and its boundary reaches the mesh's lowest plane along `up_axis`.
  [[nodiscard]] bool is_base(const Hole& hole, int up_axis) const {
    return is_at_box_side(hole, up_axis, -1);
  }

  /// Whether `exposed_holes`, which belong to `patch` and have nothing in front of them, make it a
  /// single-walled container or tube.
  [[nodiscard]] bool is_container(const Patch& patch, std::span<const Hole* const> exposed_holes) const;

 private:
  /// Whether `hole` faces along `sign` times `axis`, and its boundary reaches that side of the bounding box.
  [[nodiscard]] bool is_at_box_side(const Hole& hole, int axis, double sign) const;
  [[nodiscard]] bool is_planar(const Hole& hole) const;
  /// Whether the walls leave most of the boundary steeply, or converge behind it. Around a patch that is
  /// missing from a smooth surface, they continue outward instead.
  [[nodiscard]] bool has_steep_walls(const Hole& hole) const;
  /// Returns the area of the capped `patch` as seen along the unit `direction`, with each layer counted.
  [[nodiscard]] double compute_projected_area(const Patch& patch, const glm::dvec3& direction) const;

  const IndexedTriangles& mesh_;
  Box box_;
};

}  // namespace orrery::detail::cover
