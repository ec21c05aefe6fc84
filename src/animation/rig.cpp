#include <orrery/assets/read_model.hpp>
#include <orrery/bounds/enclosing_sphere.hpp>

#include "animation/lookup.hpp"
#include "animation/model_access.hpp"
#include "animation/rig_data.hpp"
#include "bounds/spectral_norm.hpp"
#include "bounds/validate.hpp"
#include "core/index.hpp"

#include <map>
#include <ranges>

namespace orrery::detail::animation {
namespace {

glm::mat3x4 to_rows(const glm::dmat4& transform) {
  const glm::mat3x4 rows(glm::transpose(transform));
  if (!is_finite(rows)) {
    throw_error("a transform of an animated model must be within the range of float, got the rows {}, {}, {}",
                format_vector(rows[0]), format_vector(rows[1]), format_vector(rows[2]));
  }
  return rows;
}

/// Returns, for each skin, one more than the last slot that a vertex uses. Rigs often end with control
/// joints.
std::vector<std::uint32_t> count_used_slots(const Model& model) {
  std::vector<std::uint32_t> counts(model.skins.size(), 1);
  for (const Attachment& attachment : model.attachments) {
    if (!attachment.skin) continue;
    const Mesh& mesh = get_mesh(model, attachment);
    std::uint32_t& count = counts[*attachment.skin];
    for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex)
      for_each_influence(mesh, true, vertex,
                         [&](std::uint32_t slot, float) { count = std::max(count, slot + 1); });
  }
  return counts;
}

/// Returns, for each node, whether it or a descendant transforms a vertex.
std::vector<bool> find_nodes_that_move_vertices(const Model& model,
                                                std::span<const std::uint32_t> slot_counts) {
  std::vector<bool> moves_vertices(model.nodes.size());
  for (std::size_t i = 0; i < model.skins.size(); ++i) {
    for (std::size_t j = 0; j + 1 < slot_counts[i]; ++j) moves_vertices[model.skins[i].joints[j]] = true;
  }
  for (const Attachment& attachment : model.attachments) {
    if (!attachment.skin) moves_vertices[attachment.node] = true;
  }
  for (std::size_t i = model.nodes.size(); i-- > 0;) {
    if (const auto parent = model.nodes[i].parent; parent && moves_vertices[i])
      moves_vertices[*parent] = true;
  }
  return moves_vertices;
}

/// Makes each joint follow its nearest animated ancestor, and orders the moving nodes so that those that the
/// joints then depend on come first. Within each part they are ordered by depth, so that consecutive products
/// overlap.
void order_moving_nodes(const std::vector<bool>& node_moves, RigData& rig) {
  Skeleton& skeleton = rig.skeleton;
  skeleton.is_deferred = node_moves;
  // For each moving node: its depth, its nearest animated ancestor or itself, and its transform relative to
  // that.
  std::vector<std::uint32_t> depths(node_moves.size());
  std::vector<std::pair<std::uint32_t, glm::dmat4>> anchors(node_moves.size());
  for (const auto [node, parent, animated_index] : skeleton.moving_nodes) {
    depths[node] = depths[parent] + 1;
    anchors[node] = {node, glm::dmat4(1)};
    if (animated_index == no_index)
      anchors[node] = {anchors[parent].first,
                       anchors[parent].second * rig.nodes[node].compute_local_transform()};
  }
  for (Skeleton::Joint& joint : skeleton.joints) {
    if (!node_moves[joint.node]) continue;
    joint = {to_rows(anchors[joint.node].second * to_transform(joint.offset)), anchors[joint.node].first};
    skeleton.is_deferred[joint.node] = false;
  }
  for (const Skeleton::MovingNode& moving : skeleton.moving_nodes | std::views::reverse) {
    if (skeleton.is_deferred[moving.node]) continue;
    skeleton.is_deferred[moving.parent] = false;
    ++skeleton.drawn_node_count;
  }
  std::ranges::stable_sort(skeleton.moving_nodes, {}, [&](const Skeleton::MovingNode& moving) {
    return std::pair<bool, std::uint32_t>(skeleton.is_deferred[moving.node], depths[moving.node]);
  });
}

/// Fills the node part of `rig.skeleton`, and returns whether each node moves.
std::vector<bool> build_node_tree(RigData& rig) {
  Skeleton& skeleton = rig.skeleton;
  const auto node_count = static_cast<std::uint32_t>(rig.nodes.size());
  std::vector<bool> moves(node_count + 1);
  for (std::uint32_t i = 0; i < node_count; ++i) {
    const std::uint32_t parent = rig.nodes[i].parent.value_or(node_count);
    moves[i] = moves[parent] || rig.layout.animated_indices[i] != no_index;
    if (moves[i]) skeleton.moving_nodes.push_back({i, parent, rig.layout.animated_indices[i]});
    skeleton.local_matrices.push_back(to_rows(rig.nodes[i].compute_local_transform()));
  }
  for (const glm::dmat4& transform : compute_world_transforms(rig.nodes))
    skeleton.default_node_matrices.push_back(to_rows(transform));
  skeleton.default_node_matrices.emplace_back(1);
  return moves;
}

/// Appends the `slot_count` matrices of `attachment` to the skeleton.
void append_matrices(const Model& model, const Attachment& attachment, std::uint32_t slot_count,
                     RigData& rig) {
  Skeleton& skeleton = rig.skeleton;
  const auto first = static_cast<std::uint32_t>(skeleton.joints.size());
  validate_range("the skinning matrix count", std::size_t{first} + slot_count,
                 Interval::closed(0, model_limits::instances));
  const glm::mat3x4 transform = to_rows(attachment.transform);
  skeleton.joints.push_back(
      {transform, attachment.skin ? static_cast<std::uint32_t>(rig.nodes.size()) : attachment.node});
  rig.matrix_nodes.push_back(attachment.node);
  if (!attachment.skin) return;
  const Skin& skin = model.skins[*attachment.skin];
  for (std::size_t j = 0; j + 1 < slot_count; ++j) {
    skeleton.joints.push_back({to_rows(skin.inverse_bind_matrices[j]), skin.joints[j]});
    rig.matrix_nodes.push_back(skin.joints[j]);
  }
  if (transform != glm::mat3x4(1)) skeleton.skin_transforms.push_back({transform, first + 1, slot_count - 1});
}

void bind_attachments(const Model& model, const std::vector<bool>& node_moves, RigData& rig) {
  // The last attachment of each skin, and then of each node. The next shares its matrices if it can.
  std::vector<std::uint32_t> previous_attachments(model.skins.size() + rig.nodes.size(), no_index);
  for (const Attachment& attachment : model.attachments) {
    const std::uint32_t previous =
        std::exchange(previous_attachments[attachment.skin.value_or(model.skins.size() + attachment.node)],
                      rig.bindings.size());
    auto first_matrix = static_cast<std::uint32_t>(rig.skeleton.joints.size());
    const std::uint32_t matrix_count = attachment.skin ? rig.used_slot_counts[*attachment.skin] : 1;
    if (previous != no_index && model.attachments[previous].transform == attachment.transform) {
      first_matrix = rig.bindings[previous].first_matrix;
    } else {
      append_matrices(model, attachment, matrix_count, rig);
    }
    rig.bindings.push_back({attachment.node, first_matrix, matrix_count, first_matrix,
                            rig.layout.first_morph_weights[attachment.node],
                            !attachment.is_deformable && !node_moves[attachment.node]});
  }
}

class JointSphereBuilder {
 public:
  JointSphereBuilder(const Model& model, RigData& rig) : model_(model), rig_(rig) {
    std::vector<glm::mat3x4> node_matrices = rig.skeleton.default_node_matrices;
    default_matrices_.resize(rig.skeleton.joints.size());
    compute_matrices(rig.skeleton, std::span(rig.layout.default_pose).subspan(rig.layout.morph_block_count),
                     rig.skeleton.drawn_node_count, node_matrices, default_matrices_);
    model_radius_ = estimate_model_radius();
    if (model_radius_ > 0)
      rig.spheres.unit_scale =
          static_cast<float>(std::clamp(compute_unit_scale(model_radius_), 0x1p-120, 0x1p60));
  }

  void add_attachment(std::size_t index) {
    const Attachment& attachment = model_.attachments[index];
    const Mesh& mesh = get_mesh(model_, attachment);
    AttachmentBinding& binding = rig_.bindings[index];
    const auto [entry, inserted] = mesh_spheres_.try_emplace({&mesh, attachment.skin.has_value()});
    if (inserted) entry->second = fit_mesh(mesh, attachment.skin.has_value(), index);
    binding.main_matrix += entry->second.main_slot;
    rig_.raycasters.push_back(entry->second.raycaster);
    for (const auto& [slot, first_block] : entry->second.groups) {
      rig_.spheres.groups.push_back({binding.first_matrix + slot, attachment.node, first_block,
                                     binding.first_morph_weight,
                                     static_cast<std::uint32_t>(mesh.morph_targets.size())});
    }
    // Each influence and each morph target adds two roundings to a vertex, and each target two to a sphere.
    // The constant covers the matrix products, the norms and the error in the sum of the weights.
    const std::size_t rounding_count = 64 + 8 * mesh.joint_sets.size() + 4 * mesh.morph_targets.size();
    rig_.spheres.relative_error =
        std::max(rig_.spheres.relative_error, 2 * unit_roundoff<float> * static_cast<float>(rounding_count));
  }

 private:
  /// The protrusion that is accepted for each joint, as a fraction of the model's radius.
  static constexpr double relative_tolerance = 0.12;

  struct MeshSpheres {
    /// The slot and the first block of each group.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> groups;
    std::uint32_t main_slot = 0;
    std::shared_ptr<const MeshRaycaster> raycaster;
  };

  /// Returns the radius of a sample of the vertices in the default pose.
  [[nodiscard]] double estimate_model_radius() const {
    std::vector<glm::dvec3> points;
    for (std::size_t i = 0; i < model_.attachments.size(); ++i) {
      const Mesh& mesh = get_mesh(model_, model_.attachments[i]);
      const std::size_t stride = mesh.positions.size() / (4096 / model_.attachments.size() + 2) + 1;
      for (std::size_t vertex = 0; vertex < mesh.positions.size(); vertex += stride) {
        glm::dvec3& point = points.emplace_back(0);
        for_each_influence(
            mesh, model_.attachments[i].skin.has_value(), vertex, [&](std::uint32_t slot, double weight) {
              point += weight *
                       transform_point(to_transform(default_matrices_[rig_.bindings[i].first_matrix + slot]),
                                       mesh.positions[vertex]);
            });
      }
    }
    return enclosing_sphere(points).radius;
  }

  MeshSpheres fit_mesh(const Mesh& mesh, bool is_skinned, std::size_t attachment) {
    std::vector<std::vector<std::uint32_t>> vertices_by_slot(rig_.bindings[attachment].matrix_count);
    for (std::uint32_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
      for_each_influence(mesh, is_skinned, vertex,
                         [&](std::uint32_t slot, float) { vertices_by_slot[slot].push_back(vertex); });
    }
    MeshSpheres result;
    result.raycaster = std::make_shared<const MeshRaycaster>(mesh, is_skinned);
    result.main_slot = static_cast<std::uint32_t>(
        std::ranges::max_element(vertices_by_slot, {}, std::ranges::size) - vertices_by_slot.begin());
    InfluenceSpheres& all_spheres = rig_.spheres.spheres;
    for (std::uint32_t slot = 0; slot < vertices_by_slot.size(); ++slot) {
      if (vertices_by_slot[slot].empty()) continue;
      const glm::dmat3 linear(to_transform(default_matrices_[rig_.bindings[attachment].first_matrix + slot]));
      bounds::validate_affine_transform("a transform in the default pose", glm::dmat4(linear));
      const double scale = bounds::compute_spectral_norm_bound(linear);
      const InfluenceSpheres spheres =
          fit_influence_spheres(mesh, std::move(vertices_by_slot[slot]),
                                scale > 0 ? relative_tolerance * model_radius_ / scale : 0);
      for (std::size_t i = 0; i < spheres.blocks.size(); i += 1 + mesh.morph_targets.size())
        result.groups.emplace_back(slot, all_spheres.blocks.size() + i);
      all_spheres.blocks.append_range(spheres.blocks);
      all_spheres.extents.append_range(spheres.extents);
    }
    return result;
  }

  const Model& model_;
  RigData& rig_;
  std::vector<glm::mat3x4> default_matrices_;
  double model_radius_ = 0;
  /// The key is a mesh, and whether it is skinned.
  std::map<std::pair<const Mesh*, bool>, MeshSpheres> mesh_spheres_;
};

}  // namespace

RigData::RigData(const Model& model)
    : nodes(prepare_nodes(model)),
      clips(model.clips),
      used_slot_counts(count_used_slots(model)),
      layout(nodes, clips, find_nodes_that_move_vertices(model, used_slot_counts)) {
  for (std::size_t value_count = 0; const AnimationClip& clip : clips)
    clip_tracks.emplace_back(clip, nodes, layout, value_count);
  const std::vector<bool> node_moves = build_node_tree(*this);
  bind_attachments(model, node_moves, *this);
  order_moving_nodes(node_moves, *this);
  JointSphereBuilder builder(model, *this);
  for (std::size_t i = 0; i < model.attachments.size(); ++i) builder.add_attachment(i);
}

}  // namespace orrery::detail::animation

namespace orrery {

Rig::Rig(const Model& model) : data_(std::make_shared<const detail::animation::RigData>(model)) {}

std::span<const ModelNode> Rig::get_nodes() const { return data_->nodes; }
std::span<const AnimationClip> Rig::get_clips() const { return data_->clips; }
std::span<const AttachmentBinding> Rig::get_bindings() const { return data_->bindings; }
std::span<const std::uint32_t> Rig::get_matrix_nodes() const { return data_->matrix_nodes; }

std::uint32_t Rig::find_node(NameOrIndex node) const {
  return detail::animation::find_node(data_->nodes, node);
}
std::uint32_t Rig::find_clip(NameOrIndex clip) const { return orrery::find_clip(data_->clips, clip); }

}  // namespace orrery
