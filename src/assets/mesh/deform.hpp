#pragma once

#include <orrery/assets/model.hpp>

namespace orrery::detail::assets {

/// A mesh in one pose.
struct DeformedMesh {
  std::vector<glm::dvec3> positions;
  /// Everything but the positions. `rounding` is the bind mesh's error, as the deformation magnifies it.
  Mesh attributes;
};

/// Adds the morph targets of `mesh`, one for each of `morph_weights`, and then applies linear blend skinning
/// with `joint_matrices`, unless that is empty. `mesh` must pass `check_mesh`, and each joint with a nonzero
/// weight must have a matrix.
DeformedMesh deform_mesh(const Mesh& mesh, std::span<const float> morph_weights,
                         std::span<const glm::dmat4> joint_matrices);

}  // namespace orrery::detail::assets
