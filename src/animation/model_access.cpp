#include "animation/model_access.hpp"

#include <orrery/assets/surface.hpp>

#include "assets/model_desc.hpp"
#include "bounds/validate.hpp"

namespace orrery::detail::animation {
namespace {

void validate_index(const char* name, std::size_t index, std::size_t count) {
  validate_range(name, index, Interval::right_open(0, static_cast<double>(count)));
}

void validate_skin(const Skin& skin, std::size_t node_count) {
  if (skin.inverse_bind_matrices.size() != skin.joints.size()) {
    throw_error("Skin::inverse_bind_matrices must have one element for each of the {} joints, got {}",
                skin.joints.size(), skin.inverse_bind_matrices.size());
  }
  for (const std::uint32_t joint : skin.joints) validate_index("Skin::joints", joint, node_count);
  // The last row is ignored, because exporters invert in floats and leave rounding errors there.
  for (const glm::dmat4& matrix : skin.inverse_bind_matrices)
    bounds::validate_affine_transform("Skin::inverse_bind_matrices", glm::dmat4(glm::dmat4x3(matrix)));
}

/// The bounds rely on each vertex being a convex combination of its transformed copies.
void validate_influences(const Mesh& mesh, std::size_t joint_count) {
  for (const JointSet& set : mesh.joint_sets) {
    if (set.joints.size() != mesh.positions.size() || set.weights.size() != mesh.positions.size()) {
      throw_error("a JointSet must have joints and weights for each of the {} vertices, got {} and {}",
                  mesh.positions.size(), set.joints.size(), set.weights.size());
    }
  }
  for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
    double weight_sum = 0;
    for_each_influence(mesh, true, vertex, [&](std::uint32_t slot, float weight) {
      if (slot > 0) validate_index("JointSet::joints", slot - 1, joint_count);
      validate_range("JointSet::weights", weight, Interval::unit());
      weight_sum += weight;
    });
    if (std::abs(weight_sum - 1) > 0x1p-21)
      throw_error("JointSet::weights must sum to 1 or 0, got {} for vertex {}", weight_sum, vertex);
  }
}

void validate_attachments(const Model& model) {
  std::vector<bool> is_mesh_checked(model.meshes.size() + model.bind_meshes.size());
  for (const Attachment& attachment : model.attachments) {
    validate_index("Attachment::node", attachment.node, model.nodes.size());
    validate_index("Attachment::mesh", attachment.mesh,
                   (attachment.is_deformable ? model.bind_meshes : model.meshes).size());
    bounds::validate_affine_transform("Attachment::transform", attachment.transform);
    const Mesh& mesh = get_mesh(model, attachment);
    const std::size_t mesh_id = attachment.mesh + (attachment.is_deformable ? model.meshes.size() : 0);
    if (!is_mesh_checked[mesh_id]) check_mesh(mesh);
    is_mesh_checked[mesh_id] = true;
    if (!attachment.skin) continue;
    validate_index("Attachment::skin", *attachment.skin, model.skins.size());
    validate_influences(mesh, model.skins[*attachment.skin].joints.size());
  }
}

}  // namespace

std::vector<ModelNode> prepare_nodes(const Model& model) {
  if (model.attachments.empty() && !model.instances.empty())
    throw Error(
        "model must be a glTF, COLLADA or FBX file read with ReadOptions::animation, got no attachments");
  for (const Skin& skin : model.skins) validate_skin(skin, model.nodes.size());
  validate_attachments(model);
  std::vector<ModelNode> nodes = model.nodes;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (const auto parent = nodes[i].parent) validate_index("ModelNode::parent", *parent, i);
    assets::normalize_node(nodes[i]);
    bounds::validate_affine_transform("the transform of a ModelNode", nodes[i].compute_local_transform());
  }
  for (const AnimationClip& clip : model.clips) {
    assets::validate_clip(clip, nodes.size());
    for (const AnimationChannel& channel : clip.channels) {
      if (channel.property != AnimationChannel::Property::morph_weights) nodes[channel.node].matrix.reset();
    }
  }
  for (const Attachment& attachment : model.attachments) {
    const std::vector<MorphTarget>& targets = get_mesh(model, attachment).morph_targets;
    std::vector<float>& weights = nodes[attachment.node].morph_weights;
    while (weights.size() < targets.size()) weights.push_back(targets[weights.size()].default_weight);
  }
  return nodes;
}

}  // namespace orrery::detail::animation
