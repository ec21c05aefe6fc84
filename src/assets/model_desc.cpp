#include "assets/model_desc.hpp"

#include <orrery/assets/surface.hpp>

#include "assets/mesh/attributes.hpp"
#include "assets/mesh/deform.hpp"
#include "assets/model_builder.hpp"
#include "io/text_scanner.hpp"

#include <map>
#include <utility>

namespace orrery::detail::assets {
namespace {

void validate_index(std::size_t index, std::size_t count, const char* item_name) {
  if (index >= count) throw_error("{} index {} is out of range: there are {}", item_name, index, count);
}

bool are_finite(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

/// Returns one more than the largest joint index with a nonzero weight in `mesh`, and sets the other indices
/// to 0. Throws Error if `mesh` is invalid.
std::size_t validate_bind_mesh(Mesh& mesh) {
  check_mesh(mesh);
  std::size_t joint_count = 0;
  for (JointSet& set : mesh.joint_sets) {
    if (set.joints.size() != mesh.positions.size() || set.weights.size() != mesh.positions.size())
      throw Error("a skinned mesh must have joints and weights for each vertex");
    for (std::size_t vertex = 0; vertex < set.joints.size(); ++vertex) {
      for (int k = 0; k < 4; ++k) {
        std::uint16_t& joint = set.joints[vertex][k];
        if (set.weights[vertex][k] == 0) {
          joint = 0;
        } else {
          joint_count = std::max<std::size_t>(joint_count, joint + 1);
        }
      }
    }
  }
  for (const MorphTarget& target : mesh.morph_targets) {
    if (!std::isfinite(target.default_weight))
      throw_error("the weight of the morph target {} is not finite", quote_for_message(target.name));
  }
  return joint_count;
}

void normalize_joint_weights(Mesh& mesh) {
  for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
    double sum = 0;
    for (const JointSet& set : mesh.joint_sets)
      sum += glm::dot(glm::dvec4(set.weights[vertex]), glm::dvec4(1));
    for (JointSet& set : mesh.joint_sets)
      set.weights[vertex] = sum == 0 ? glm::dvec4(0) : glm::dvec4(set.weights[vertex]) / sum;
  }
}

class DefaultPoseBuilder {
 public:
  DefaultPoseBuilder(ModelDesc desc, const ReadOptions& options)
      : desc_(std::move(desc)), keeps_animation_(options.animation), mesh_states_(desc_.meshes.size()) {}

  Model build() && {
    std::ranges::for_each(desc_.nodes, normalize_node);
    world_transforms_ = compute_world_transforms(desc_.nodes);
    is_visible_ = compute_visibility(desc_.nodes);
    for (const Skin& skin : desc_.skins) joint_matrices_.push_back(compute_joint_matrices(skin));
    if (keeps_animation_) {
      for (const AnimationClip& clip : desc_.clips) count_values(validate_clip(clip, desc_.nodes.size()));
    }
    // Nodes can show one mesh in many poses, so the limits are checked before any mesh is deformed.
    std::vector<Poses::iterator> poses;
    poses.reserve(desc_.attachments.size());
    for (Attachment& attachment : desc_.attachments) poses.push_back(register_pose(attachment));

    std::optional<std::uint32_t> part_node;
    for (std::size_t i = 0; i < poses.size(); ++i) {
      const Attachment& attachment = desc_.attachments[i];
      if (poses[i] == poses_.end()) continue;
      auto& [pose, mesh_id] = *poses[i];
      if (!mesh_id) mesh_id = add_posed_mesh(pose);
      if (!is_visible_[attachment.node]) continue;
      if (std::exchange(part_node, attachment.node) != attachment.node)
        builder_.begin_part(desc_.nodes[attachment.node].name);
      // The joints, and not the node, transform a skinned mesh to world space.
      builder_.add_instance(
          *mesh_id,
          attachment.skin ? attachment.transform : world_transforms_[attachment.node] * attachment.transform,
          attachment.material, attachment.node);
    }
    Model model = std::move(builder_).finish();
    model.nodes = std::move(desc_.nodes);
    if (keeps_animation_) move_animation_data(poses, model);
    return model;
  }

 private:
  /// A mesh and its deformation. Attachments with equal poses share their vertices.
  struct MeshPose {
    std::uint32_t mesh;
    std::optional<std::uint32_t> skin;
    /// The node's weights, which override the first of the mesh's default weights.
    std::vector<float> morph_weights;

    friend auto operator<=>(const MeshPose&, const MeshPose&) = default;
  };
  using Poses = std::map<MeshPose, std::optional<ModelBuilder::MeshId>>;

  struct MeshState {
    bool is_validated = false;
    /// Whether the mesh has joints or morph targets, and so must outlive its first pose.
    bool is_deformable = false;
    std::size_t required_joint_count = 0;
    std::optional<std::uint32_t> bind_mesh_index;
  };

  [[nodiscard]] std::vector<glm::dmat4> compute_joint_matrices(const Skin& skin) const {
    if (skin.inverse_bind_matrices.size() != skin.joints.size()) {
      throw_error("a skin has {} joints, but {} inverse bind matrices", skin.joints.size(),
                  skin.inverse_bind_matrices.size());
    }
    std::vector<glm::dmat4> matrices;
    for (std::size_t i = 0; i < skin.joints.size(); ++i) {
      validate_index(skin.joints[i], desc_.nodes.size(), "joint node");
      matrices.push_back(world_transforms_[skin.joints[i]] * skin.inverse_bind_matrices[i]);
    }
    return matrices;
  }

  void count_values(std::size_t count) {
    value_count_ += count;
    validate_count(value_count_, model_limits::animation_values, "animation values");
  }

  /// Validates `attachment`, and returns its pose, or the end iterator if no mesh needs to be built for it.
  Poses::iterator register_pose(Attachment& attachment) {
    validate_index(attachment.node, desc_.nodes.size(), "node");
    validate_index(attachment.mesh, desc_.meshes.size(), "mesh");
    Mesh& mesh = desc_.meshes[attachment.mesh];
    MeshState& state = mesh_states_[attachment.mesh];
    if (!std::exchange(state.is_validated, true)) {
      state.is_deformable = !mesh.joint_sets.empty() || !mesh.morph_targets.empty();
      if (state.is_deformable) {
        repair_attributes(mesh);
        state.required_joint_count = validate_bind_mesh(mesh);
      }
    }
    if (mesh.joint_sets.empty()) attachment.skin.reset();
    if (attachment.skin) {
      validate_index(*attachment.skin, desc_.skins.size(), "skin");
      if (state.required_joint_count > 0)
        validate_index(state.required_joint_count - 1, joint_matrices_[*attachment.skin].size(), "joint");
    }
    attachment.is_deformable = attachment.skin || !mesh.morph_targets.empty();
    if (!is_visible_[attachment.node] && (!keeps_animation_ || attachment.is_deformable)) return poses_.end();

    const std::vector<float>& node_weights = desc_.nodes[attachment.node].morph_weights;
    const std::span weights(node_weights.data(), std::min(node_weights.size(), mesh.morph_targets.size()));
    count_values(weights.size());
    const auto [pose, inserted] =
        poses_.try_emplace({attachment.mesh, attachment.skin, {weights.begin(), weights.end()}});
    if (inserted) {
      validate_count(vertex_count_ += mesh.positions.size(), model_limits::vertices, "vertices");
      validate_count(triangle_count_ += mesh.triangles.size(), model_limits::triangles, "triangles");
      count_values(4 * mesh.joint_sets.size() * mesh.positions.size());
      for (const MorphTarget& target : mesh.morph_targets)
        count_values(1 + 3 * (target.positions.size() + target.normals.size() + target.tangents.size()));
    }
    return pose;
  }

  ModelBuilder::MeshId add_posed_mesh(const MeshPose& pose) {
    Mesh& mesh = desc_.meshes[pose.mesh];
    if (!mesh_states_[pose.mesh].is_deformable) return builder_.add_mesh(std::move(mesh));
    std::vector<float> weights = pose.morph_weights;
    while (weights.size() < mesh.morph_targets.size())
      weights.push_back(mesh.morph_targets[weights.size()].default_weight);
    DeformedMesh deformed =
        deform_mesh(mesh, weights, pose.skin ? joint_matrices_[*pose.skin] : std::span<const glm::dmat4>());
    const ModelBuilder::MeshId id =
        builder_.add_mesh(std::move(deformed.positions), std::move(deformed.attributes.triangles));
    builder_.set_attributes(id, std::move(deformed.attributes));
    return id;
  }

  void move_animation_data(const std::vector<Poses::iterator>& poses, Model& model) {
    for (std::size_t i = 0; i < poses.size(); ++i) {
      Attachment& attachment = desc_.attachments[i];
      if (!attachment.is_deformable) {
        const ModelBuilder::MeshId id = poses[i]->second.value_or(ModelBuilder::MeshId{});
        attachment.mesh = id.index;
        attachment.transform[3] = attachment.transform * glm::dvec4(id.origin, 1);
        continue;
      }
      std::optional<std::uint32_t>& index = mesh_states_[attachment.mesh].bind_mesh_index;
      if (!index) {
        index = static_cast<std::uint32_t>(model.bind_meshes.size());
        normalize_joint_weights(model.bind_meshes.emplace_back(std::move(desc_.meshes[attachment.mesh])));
      }
      attachment.mesh = *index;
    }
    model.attachments = std::move(desc_.attachments);
    model.skins = std::move(desc_.skins);
    model.clips = std::move(desc_.clips);
  }

  ModelDesc desc_;
  bool keeps_animation_;
  std::vector<MeshState> mesh_states_;
  std::vector<glm::dmat4> world_transforms_;
  std::vector<bool> is_visible_;
  /// For each skin, the transform of each joint from the bind pose to world space.
  std::vector<std::vector<glm::dmat4>> joint_matrices_;
  Poses poses_;
  std::size_t vertex_count_ = 0;
  std::size_t triangle_count_ = 0;
  std::size_t value_count_ = 0;
  ModelBuilder builder_;
};

}  // namespace

void normalize_node(ModelNode& node) {
  if (!are_finite(node.morph_weights))
    throw_error("a morph weight of {} is not finite", quote_for_message(node.name));
  if (node.matrix) return decompose_matrix(*node.matrix, node);
  if (node.rotation == glm::dquat(0, 0, 0, 0))
    throw Error("a rotation must be a unit quaternion, got (0, 0, 0, 0)");
  node.rotation = glm::normalize(node.rotation);
}

std::size_t validate_clip(const AnimationClip& clip, std::size_t node_count) {
  std::size_t value_count = 0;
  for (const AnimationChannel& channel : clip.channels) {
    const auto require = [&](bool condition, const char* cause) {
      if (!condition) throw_error("a channel of the clip {} {}", quote_for_message(clip.name), cause);
    };
    validate_index(channel.node, node_count, "animated node");
    require(!channel.times.empty(), "has no keyframes");
    require(are_finite(channel.times) && are_finite(channel.values), "has a number that is not finite");
    require(std::ranges::is_sorted(channel.times), "has keyframe times that decrease");
    const std::size_t element_count =
        channel.times.size() * (channel.interpolation == AnimationChannel::Interpolation::cubic ? 3 : 1);
    std::size_t width = channel.property == AnimationChannel::Property::rotation ? 4 : 3;
    if (channel.property == AnimationChannel::Property::morph_weights)
      width = std::max<std::size_t>(channel.values.size() / element_count, 1);
    require(channel.values.size() == width * element_count, "has the wrong number of values for its times");
    value_count += channel.times.size() + channel.values.size();
  }
  return value_count;
}

void decompose_matrix(const glm::dmat4& matrix, ModelNode& node) {
  if (!is_finite(matrix)) return;
  glm::dmat3 axes(matrix);
  if (glm::determinant(axes) < 0) axes[0] = -axes[0];
  // Start from the longest axis, because the others may be zero.
  int first = 0;
  for (int axis = 1; axis < 3; ++axis) {
    if (length2(axes[axis]) > length2(axes[first])) first = axis;
  }
  const int second = (first + 1) % 3;
  const int third = (first + 2) % 3;
  glm::dmat3 basis(1);
  if (const glm::dvec3 direction = normalize_or_zero(axes[first]); direction != glm::dvec3(0)) {
    basis[first] = direction;
    basis[second] = normalize_or_zero(glm::cross(glm::cross(direction, axes[second]), direction));
    if (basis[second] == glm::dvec3(0)) basis[second] = normalize_or_zero(glm::cross(axes[third], direction));
    if (basis[second] == glm::dvec3(0)) basis[second] = perpendicular(direction);
    basis[third] = glm::cross(direction, basis[second]);
  }
  node.translation = matrix[3];
  node.rotation = glm::normalize(glm::quat_cast(basis));
  for (int axis = 0; axis < 3; ++axis) node.scale[axis] = glm::dot(basis[axis], glm::dvec3(matrix[axis]));
}

std::vector<bool> compute_visibility(std::span<const ModelNode> nodes) {
  std::vector<bool> is_visible;
  for (const ModelNode& node : nodes)
    is_visible.push_back(node.visible && (!node.parent || is_visible[*node.parent]));
  return is_visible;
}

Model build_model(ModelDesc desc, const ReadOptions& options) {
  return DefaultPoseBuilder(std::move(desc), options).build();
}

}  // namespace orrery::detail::assets
