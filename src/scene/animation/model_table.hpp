// The animated models of a scene.
//
// A prefab's instance is a group of ordinary objects in the default pose, until its nodes or its animator are
// requested. Its moving pieces are then replaced by one drawable, whose batch lists them as parts. The model
// thus costs one sphere and one instance index, however many meshes it has. Only a blended part has a
// drawable of its own, so that it can be sorted.
#pragma once

#include "core/range_allocator.hpp"
#include "core/slot_pool.hpp"
#include "scene/animation/prefab_rig.hpp"

#include <orrery/scene/scene.hpp>

namespace orrery::detail::scene {

class SceneState;

/// The prefabs that have nodes, and instances that are not animated. Entries are reference-counted.
class PrefabSources {
 public:
  /// The rig and `Prefab::rig_scale`.
  using Source = std::pair<std::shared_ptr<const PrefabRig>, double>;

  /// Adds a reference to the entry of `source`, and returns its index.
  std::uint32_t acquire(const Source& source);
  void release(std::uint32_t index);
  [[nodiscard]] const Source& operator[](std::uint32_t index) const { return entries_[index].source; }

 private:
  struct Entry {
    Source source;
    std::size_t reference_count = 0;
  };

  std::map<Source, std::uint32_t> indices_by_source_;
  std::vector<Entry> entries_;
  IndexPool indices_;
};

struct AnimatedModel {
  Animator animator;
  const PreparedRig* prepared;
  /// Owns `prepared`.
  std::shared_ptr<const PrefabRig> source;
  /// The scale from model space to the space of the group `root`.
  double scale;
  std::uint32_t root;

  /// The model's range of `ModelTable::poses`: its morph weights in reverse order, and then its matrices.
  std::size_t first_texel = 0;
  std::size_t texel_count = 0;
  std::size_t first_matrix_texel = 0;

  // These describe the pose that is in that range.
  std::uint64_t pose_version = 0;
  Sphere pose_bounds{};
  /// `pose_bounds`, with a margin for `max_displacement`.
  Sphere bounds{};
  std::vector<std::uint32_t> visible_attachments{};
  /// Parallel to `visible_attachments`: 1 if the attachment is mirrored.
  std::vector<std::uint8_t> mirrored{};
  /// An upper bound on any part's scale relative to its default, divided by `bounds.radius`. It changes in
  /// large steps, so that most instances share a batch.
  float lod_factor = 0;
  bool has_new_pose = false;
  bool needs_new_batches = true;

  /// For each attachment, the batch of its geometry and material, or `no_index` if it is static or empty.
  std::vector<std::uint32_t> part_batches{};
  /// The largest `Shader::max_displacement` of those materials.
  float max_displacement = 0;
  /// The first has the opaque parts, and each other one a blended part. A handle may be stale.
  std::vector<Object> drawables{};
  /// The static attachments, which remain ordinary objects. A handle may be stale.
  std::vector<std::pair<std::uint32_t, Object>> static_parts{};
  /// The objects that represent nodes, by node index. A handle may be stale.
  std::map<std::uint32_t, Object> node_objects{};
};

/// A mesh of an animated model.
struct ModelPart {
  std::uint32_t model;
  std::uint32_t attachment;
  /// The scene node of a static part, and otherwise `no_index`.
  std::uint32_t static_node = no_index;
};

class ModelTable {
 public:
  /// Returns the index of the model whose group is the scene node `root`, and animates it if necessary.
  /// Throws Error if `root` is not an instance of a prefab with nodes.
  std::uint32_t activate(SceneState& scene, std::uint32_t root);
  /// Destroys model `index`. The caller removes its scene nodes.
  void release(SceneState& scene, std::uint32_t index);
  void advance(SceneState& scene, double seconds);

  /// Returns the object that represents `node` of model `index`, created on first use.
  Object get_node_object(SceneState& scene, std::uint32_t index, std::uint32_t node);
  /// Returns the transform, relative to its parent, that the scene node `node_object` has in the current
  /// pose.
  [[nodiscard]] glm::dmat4 compute_local_transform(const SceneState& scene, std::uint32_t node_object) const;
  /// Copies the transform and the visibility of a model's node to its scene node `node_object`.
  void update_node_object(SceneState& scene, std::uint32_t node_object) const;
  void set_node_hidden(SceneState& scene, std::uint32_t node_object, bool hidden);
  /// Appends the parts of the scene node `scene_node` to `parts`: those of a model, or those at or
  /// below one of its nodes. Static parts are omitted for a model, because they are its children.
  void collect_parts(const SceneState& scene, std::uint32_t scene_node, std::vector<ModelPart>& parts) const;
  [[nodiscard]] const Material& get_material(const SceneState& scene, const ModelPart& part) const;
  /// Assigns `get_new_material(i)` to each `parts[i]`.
  void set_materials(SceneState& scene, std::span<const ModelPart> parts,
                     const std::function<const Material&(std::size_t)>& get_new_material);

  [[nodiscard]] bool empty() const { return indices_.live_count() == 0; }
  [[nodiscard]] AnimatedModel& operator[](std::uint32_t index) { return *models_[index]; }
  [[nodiscard]] const AnimatedModel& operator[](std::uint32_t index) const { return *models_[index]; }
  /// The matrices and morph weights of every model, in the form that a device stores them. A weight has a
  /// texel to itself, and a matrix has three.
  [[nodiscard]] std::span<const glm::vec4> poses() const { return poses_; }
  /// Changes whenever `poses` does.
  [[nodiscard]] std::uint64_t version() const { return version_; }

  PrefabSources sources;

 private:
  /// A float represents every texel index up to this one.
  static constexpr std::size_t max_texels = 1 << 24;

  static void replace_pieces(SceneState& scene, AnimatedModel& model);
  /// Copies the animator's pose, if it has changed. It may run in parallel for different models.
  void capture_pose(AnimatedModel& model);
  /// Updates the scene nodes of model `index` after `capture_pose`.
  void publish_pose(SceneState& scene, std::uint32_t index);
  void update_batches(SceneState& scene, std::uint32_t model_index);

  /// A free slot is null.
  std::vector<std::unique_ptr<AnimatedModel>> models_;
  IndexPool indices_;
  std::vector<glm::vec4> poses_;
  RangeAllocator texel_ranges_{max_texels};
  std::uint64_t version_ = 0;
};

}  // namespace orrery::detail::scene
