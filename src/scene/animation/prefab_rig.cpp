#include "scene/animation/prefab_rig.hpp"

#include "core/validate.hpp"
#include "scene/prefab_mesh.hpp"

#include <tbb/task_arena.h>

namespace orrery::detail::scene {
namespace {

/// Returns the positions, influences and morph offsets of `geometry`, followed by those of its LODs.
Mesh collect_drawn_vertices(const Geometry& geometry) {
  const Mesh& source = *geometry.mesh();
  Mesh mesh{.positions = source.positions, .triangles = {}, .joint_sets = source.joint_sets};
  for (const MorphTarget& target : source.morph_targets)
    mesh.morph_targets.push_back({target.name, target.default_weight, target.positions});
  for (const Level& level : geometry.levels()) {
    const auto append_copies = [&](auto& values) {
      if (values.empty()) return;
      for (const std::uint32_t vertex : level.sources) values.push_back(values[vertex]);
    };
    mesh.positions.append_range(level.positions);
    for (JointSet& set : mesh.joint_sets) {
      append_copies(set.joints);
      append_copies(set.weights);
    }
    for (MorphTarget& target : mesh.morph_targets) append_copies(target.positions);
  }
  return mesh;
}

}  // namespace

PreparedRig PrefabRig::build() const {
  Model drawn_model;
  drawn_model.nodes = model_.nodes;
  drawn_model.skins = model_.skins;
  drawn_model.clips = model_.clips;
  // Mesh 0 is empty.
  drawn_model.meshes.emplace_back();
  std::map<const Mesh*, std::uint32_t> mesh_indices;
  std::vector<std::optional<PreparedRig::Part>> parts;
  for (const Attachment& attachment : model_.attachments) {
    const std::vector<Mesh>& meshes = attachment.is_deformable ? model_.bind_meshes : model_.meshes;
    validate_range("Attachment::mesh", attachment.mesh, Interval::right_open(0, meshes.size()));
    GeometryOptions options = options_;
    if (attachment.material) {
      validate_range("Attachment::material", *attachment.material,
                     Interval::right_open(0, model_.materials.size()));
      request_tangents(model_.materials[*attachment.material], options);
    }
    std::optional<Geometry> geometry = attachment.is_deformable ? std::nullopt : geometries_[attachment.mesh];
    if (!geometry && !meshes[attachment.mesh].positions.empty()) {
      Mesh mesh = meshes[attachment.mesh];
      add_default_points(mesh);
      geometry.emplace(std::move(mesh), options);
    }
    parts.emplace_back();
    drawn_model.attachments.emplace_back(attachment).mesh = 0;
    if (!geometry) continue;
    const auto [entry, inserted] =
        mesh_indices.try_emplace(geometry->mesh().get(), drawn_model.meshes.size());
    if (inserted) drawn_model.meshes.push_back(collect_drawn_vertices(*geometry));
    drawn_model.attachments.back().mesh = entry->second;
    parts.back() = {*geometry,
                    attachment.material ? model_.materials[*attachment.material]
                                        : make_fallback_material(*geometry->mesh()),
                    glm::dmat4(1), 1};
  }

  drawn_model.bind_meshes = drawn_model.meshes;
  Animator animator{Rig(drawn_model)};
  const std::vector<glm::dmat4> node_transforms = compute_world_transforms(model_.nodes);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::optional<PreparedRig::Part>& part = parts[i];
    if (!part) continue;
    part->default_transform = node_transforms[model_.attachments[i].node] * model_.attachments[i].transform;
    const float scale = std::sqrt(
        compute_squared_scale(animator.get_matrices()[animator.get_rig().get_bindings()[i].main_matrix]));
    if (std::isnormal(scale)) part->default_scale = scale;
  }
  return {std::move(animator), std::move(parts)};
}

const PreparedRig& PrefabRig::prepare() const {
  const std::scoped_lock lock(mutex_);
  // Without isolation, this thread could run another task that locks the mutex while it generates LODs.
  if (!prepared_) prepared_ = tbb::this_task_arena::isolate([&] { return std::optional(build()); });
  return *prepared_;  // NOLINT(bugprone-unchecked-optional-access)
}

}  // namespace orrery::detail::scene
