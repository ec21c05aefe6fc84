#pragma once

#include "collision/convex/convex.hpp"

namespace orrery::detail::collision {

using Polygon = std::vector<glm::dvec3>;

/// The face of a core whose normal is closest to a direction. For a core without faces, it is the whole
/// segment or point. For a cylinder, it is a cap or a line of the side.
struct SupportFeature {
  /// Counter-clockwise about `normal`. For a cap, only its centre.
  Polygon vertices;
  /// The unit normal of a face or a cap, or zero for any other feature.
  glm::dvec3 normal{0};
  /// The radius of a cap, or 0 for any other feature.
  double cap_radius = 0;
  /// For a cap, a unit vector in its plane that is fixed to the cylinder.
  glm::dvec3 cap_tangent{0};

  [[nodiscard]] bool is_cap() const { return cap_radius > 0; }

  /// Replaces this feature with that of `convex` along `direction`, and reuses the storage of `vertices`.
  void find_feature(const Convex& convex, const glm::dvec3& direction);

  /// Replaces a polygon with its edge that is farthest along `direction`. Other features are unchanged.
  void reduce_to_edge(const glm::dvec3& direction);

 private:
  void find_box_face(const Convex& box, const glm::dvec3& local_direction);
  void find_hull_face(const Convex& convex, const glm::dvec3& local_direction);
  void find_cylinder_feature(const Convex& cylinder, const glm::dvec3& local_direction);
};

}  // namespace orrery::detail::collision
