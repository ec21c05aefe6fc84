#pragma once

#include <orrery/assets/model.hpp>

namespace orrery::detail::proxies {

/// All instances of a model as one mesh, whose float positions are relative to a double-precision origin.
struct CenteredMesh {
  Mesh mesh;
  /// In the model's world space. It is zero unless the instance transforms move the model so far from zero
  /// that floats would lose precision.
  glm::dvec3 origin;

  explicit CenteredMesh(const Model& model);

  /// Returns `mesh.rounding` plus a bound on the error of adding `origin` back to a point.
  [[nodiscard]] double get_world_rounding() const;

  /// Throws Error if `mesh` has no triangles.
  void validate_has_triangles() const;
};

}  // namespace orrery::detail::proxies
