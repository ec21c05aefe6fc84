// The transforms of a scene's objects in the form that a device stores them.
#pragma once

#include "scene/state.hpp"

namespace orrery::detail::scene {

/// An object's transform from object space to world space. It is independent of the view: the translation is
/// the sum of two floats, from which a vertex shader subtracts the two floats of the eye without losing
/// precision.
struct InstanceRecord {
  /// Element i is row i of the transform, with the translation rounded to float.
  glm::mat3x4 rows;
  /// xyz: the rounding error of the translation. w: for an animated model, its first matrix texel.
  glm::vec4 translation_low;
};

/// Writes the records of the nodes `node_indices` of `scene` to `output`, which has the same size. It does
/// not read `output`, which may therefore be mapped device memory.
void write_instance_records(const SceneState& scene, std::span<const std::uint32_t> node_indices,
                            std::span<InstanceRecord> output);

/// Returns the error of rounding `position` to float.
inline glm::vec3 compute_low_part(const glm::dvec3& position) {
  return position - glm::dvec3(glm::vec3(position));
}

}  // namespace orrery::detail::scene
