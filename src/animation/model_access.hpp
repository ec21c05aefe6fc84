// Validated access to the animation data of a Model, which a caller may have assembled.
#pragma once

#include <orrery/assets/model.hpp>

#include "core/format.hpp"

#include <glm/mat3x4.hpp>

namespace orrery::detail::animation {

/// Validates the nodes, attachments, skins and clips of `model`, and returns its nodes ready for animation:
/// an animated node has no `matrix`, and each node has a weight for every morph target of its meshes.
std::vector<ModelNode> prepare_nodes(const Model& model);

inline const Mesh& get_mesh(const Model& model, const Attachment& attachment) {
  return (attachment.is_deformable ? model.bind_meshes : model.meshes)[attachment.mesh];
}

/// Calls `visit(slot, weight)` for each influence on `vertex`. Joint j has slot j + 1. A vertex that is not
/// skinned has one influence, in slot 0.
template <class Visitor>
void for_each_influence(const Mesh& mesh, bool is_skinned, std::size_t vertex, const Visitor& visit) {
  bool has_influence = false;
  for (std::size_t i = 0; is_skinned && i < mesh.joint_sets.size(); ++i) {
    const JointSet& set = mesh.joint_sets[i];
    for (int k = 0; k < 4; ++k) {
      if (set.weights[vertex][k] == 0) continue;
      has_influence = true;
      visit(set.joints[vertex][k] + 1U, set.weights[vertex][k]);
    }
  }
  if (!has_influence) visit(0U, 1.0F);
}

/// Returns the slot of the influence on `vertex` that has the largest weight.
inline std::uint32_t find_main_slot(const Mesh& mesh, bool is_skinned, std::size_t vertex) {
  std::pair<float, std::uint32_t> largest{0, 0};
  for_each_influence(mesh, is_skinned, vertex,
                     [&](std::uint32_t slot, float weight) { largest = std::max(largest, {weight, slot}); });
  return largest.second;
}

/// Returns the index of the first largest component of `v`.
inline int find_max_index(const glm::dvec3& v) {
  const int index = v.y > v.x ? 1 : 0;
  return v.z > v[index] ? 2 : index;
}

/// The part of an Animator's pose that deforms one attachment.
struct MeshPose {
  /// Indexed by slot. An attachment that is not skinned has one.
  std::span<const glm::mat3x4> matrices;
  /// Begins with the weight of each morph target.
  std::span<const float> morph_weights;

  [[nodiscard]] bool is_skinned() const { return matrices.size() > 1; }
};

/// Returns the morphed and skinned position of `vertex`, in model space.
inline glm::vec3 deform_position(const Mesh& mesh, const MeshPose& pose, std::size_t vertex) {
  glm::vec3 position = mesh.positions[vertex];
  for (std::size_t k = 0; k < mesh.morph_targets.size(); ++k) {
    const std::vector<glm::vec3>& offsets = mesh.morph_targets[k].positions;
    if (pose.morph_weights[k] != 0 && !offsets.empty()) position += pose.morph_weights[k] * offsets[vertex];
  }
  glm::vec3 sum(0);
  for_each_influence(mesh, pose.is_skinned(), vertex, [&](std::uint32_t slot, float weight) {
    if (slot >= pose.matrices.size())
      throw_error("JointSet::joints must be less than {}, got {}", pose.matrices.size() - 1, slot - 1);
    sum += weight * (glm::vec4(position, 1) * pose.matrices[slot]);
  });
  return sum;
}

}  // namespace orrery::detail::animation
