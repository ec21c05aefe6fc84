// Animator's outputs.
#include <orrery/bounds/sphere_ops.hpp>

#include "animation/animator_state.hpp"
#include "animation/model_access.hpp"
#include "core/index.hpp"
#include "geometry/validate.hpp"

#include <ranges>

namespace orrery {

using namespace detail;
using namespace detail::animation;

namespace {

void validate_vertex_count(const char* name, std::size_t count, const Mesh& mesh) {
  if (count != mesh.positions.size())
    throw_error("{} must have one element for each of the {} vertices, got {}", name, mesh.positions.size(),
                count);
}

}  // namespace

const Rig& Animator::get_rig() const { return state_->rig; }
std::span<const AnimationEvent> Animator::get_events() const { return state_->playback.events(); }
RootMotion Animator::get_root_motion() const { return state_->root_motion; }
std::span<const glm::mat3x4> Animator::get_matrices() const { return state_->matrices; }
std::span<const float> Animator::get_morph_weights() const { return state_->morph_weights; }
std::span<const std::uint32_t> Animator::get_visible_attachments() const {
  return state_->visible_attachments;
}
std::uint64_t Animator::get_pose_version() const { return state_->pose_version; }
Sphere Animator::get_bounds() const { return state_->bounds; }

glm::dmat4 Animator::get_node_transform(NameOrIndex node) const {
  const RigData& rig = state_->data();
  std::uint32_t ancestor = state_->rig.find_node(node);
  glm::dmat4 offset(1);
  while (rig.skeleton.is_deferred[ancestor] && rig.layout.animated_indices[ancestor] == no_index) {
    offset = rig.nodes[ancestor].compute_local_transform() * offset;
    ancestor = rig.nodes[ancestor].parent.value_or(0);  // Such a node moves only by its parent.
  }
  if (!rig.skeleton.is_deferred[ancestor]) return to_transform(state_->node_matrices[ancestor]) * offset;

  // `update_pose` omits the animated nodes that move no vertex, such as a rig's control joints.
  thread_local std::vector<glm::mat3x4> node_matrices;
  thread_local std::vector<glm::mat3x4> skinning_matrices;
  node_matrices = state_->node_matrices;
  skinning_matrices.resize(state_->matrices.size());
  compute_matrices(rig.skeleton,
                   state_->blend_layers(rig.layout.default_pose.size()).subspan(rig.layout.morph_block_count),
                   rig.skeleton.moving_nodes.size(), node_matrices, skinning_matrices);
  return to_transform(node_matrices[ancestor]) * offset;
}

std::vector<JointSphere> Animator::compute_joint_spheres() const {
  std::vector<JointSphere> spheres;
  const RigData& rig = state_->data();
  const DeformationInputs inputs = state_->get_deformation();
  for (const auto& [block, group] : std::views::zip(move_joint_spheres(rig.spheres, inputs), inputs.groups)) {
    for (std::size_t lane = 0; lane < block_width; ++lane) {
      if (lane == 0 || block.get_sphere(lane) != block.get_sphere(lane - 1))
        spheres.push_back({block.get_sphere(lane), rig.matrix_nodes[rig.spheres.groups[group].matrix]});
    }
  }
  return spheres;
}

std::optional<JointHit> Animator::raycast(const DRay& ray) const {
  validate_ray(ray);
  std::optional<JointHit> nearest;
  if (!orrery::raycast(DSphere(state_->bounds), ray)) return nearest;
  const RigData& rig = state_->data();
  for (const std::uint32_t attachment : state_->visible_attachments) {
    const AttachmentBinding& binding = rig.bindings[attachment];
    const std::optional<MeshRaycaster::Hit> hit =
        rig.raycasters[attachment]->raycast({ray.origin, ray.direction, nearest ? nearest->t : ray.max_t},
                                            state_->get_mesh_pose(binding), rig.spheres.relative_error);
    if (hit) nearest = {hit->t, rig.matrix_nodes[binding.first_matrix + hit->slot]};
  }
  return nearest;
}

void Animator::deform_positions(std::uint32_t attachment, const Mesh& mesh,
                                std::span<glm::vec3> positions) const {
  const RigData& rig = state_->data();
  validate_range("attachment", attachment, Interval::right_open(0, static_cast<double>(rig.bindings.size())));
  const AttachmentBinding& binding = rig.bindings[attachment];
  validate_vertex_count("positions", positions.size(), mesh);
  validate_range("the morph target count of mesh", mesh.morph_targets.size(),
                 Interval::closed(0, static_cast<double>(rig.nodes[binding.node].morph_weights.size())));
  for (const JointSet& set : mesh.joint_sets) {
    validate_vertex_count("JointSet::joints", set.joints.size(), mesh);
    validate_vertex_count("JointSet::weights", set.weights.size(), mesh);
  }
  for (const MorphTarget& target : mesh.morph_targets) {
    if (!target.positions.empty())
      validate_vertex_count("MorphTarget::positions", target.positions.size(), mesh);
  }
  const MeshPose pose = state_->get_mesh_pose(binding);
  for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = deform_position(mesh, pose, i);
}

}  // namespace orrery
