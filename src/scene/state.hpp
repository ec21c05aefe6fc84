#pragma once

#include <orrery/scene/scene.hpp>

#include "bounds/cull/sphere_index.hpp"
#include "core/prefetch.hpp"
#include "core/slot_pool.hpp"
#include "scene/affine.hpp"
#include "scene/animation/model_table.hpp"
#include "scene/batch_table.hpp"

#include <atomic>
#include <mutex>

namespace orrery::detail::scene {

/// The scene graph, as parallel arrays indexed by `Object::index`.
///
/// Changing a node that has a parent or children only marks its subtree as dirty. `update_dirty_nodes` then
/// computes each world transform once, so the cost per frame is linear at any tree depth.
class SceneState {
 public:
  /// Each kind gives `Node::content_index` its meaning.
  enum class NodeKind : std::uint8_t {
    group,
    geometry,    ///< A batch.
    light,       ///< An index into `world_lights`.
    prefab,      ///< The group of a prefab with a rig: an index into `models.sources`.
    model,       ///< That group once it is animated: an index into `models`.
    model_node,  ///< A node of an animated model: an index into `models`.
    animated,    ///< A drawable of an animated model: a batch, or `no_index` if it has no visible part.
  };

  struct Node {
    std::uint32_t parent = no_index;
    std::uint32_t first_child = no_index;
    std::uint32_t next_sibling = no_index;
    std::uint32_t previous_sibling = no_index;
    std::uint32_t content_index = 0;
    NodeKind kind = NodeKind::group;
    /// The flag from `Scene::set_hidden`.
    bool hidden = false;
    /// Whether this node or one of its ancestors is hidden.
    bool hidden_in_hierarchy = false;
    /// Whether the node awaits `update_dirty_nodes`. Every descendant of a dirty node is dirty.
    bool dirty = false;
  };

  [[nodiscard]] bool contains(Object object) const { return slots_.contains(object); }
  /// Returns the node index of `object`. Throws Error if the handle is stale.
  [[nodiscard]] std::uint32_t get_index(Object object) const { return slots_.get_index("object", object); }
  /// Returns the node index of `parent`, or `no_index` for a default handle. Throws Error if the handle is
  /// stale, or if `new_node_count` more nodes would exceed `max_objects`.
  [[nodiscard]] std::uint32_t get_parent_index(Object parent, std::size_t new_node_count) const;
  /// Returns the handle of node `index`, or a default handle for `no_index`.
  [[nodiscard]] Object get_handle(std::uint32_t index) const {
    return index == no_index ? Object() : slots_.get_handle(index);
  }

  /// Returns the new node's index. A geometry node takes over one reference to the batch `content_index`.
  std::uint32_t add_node(NodeKind kind, std::uint32_t content_index, const Affine& local_transform,
                         std::uint32_t parent);
  /// Returns the new node's index.
  std::uint32_t add_light(const Light& light, std::uint32_t parent);
  void remove_subtree(std::uint32_t root);
  void set_local_transform(std::uint32_t index, const Affine& local_transform);
  /// Calls `set_local_transform` with `to_affine(pose)`, in one function that keeps the transform in
  /// registers.
  void set_pose(std::uint32_t index, const Pose& pose);
  /// Throws Error if `parent` is in the subtree of node `index`.
  void set_parent(std::uint32_t index, std::uint32_t parent);
  void set_subtree_material(std::uint32_t root, const Material& material);
  /// Throws Error if node `index` is not a light.
  void set_light(std::uint32_t index, const Light& light);
  void set_hidden(std::uint32_t index, bool hidden);
  /// Recomputes the world transform, visibility and bounds of every dirty node. Concurrent calls are safe,
  /// because Scene's const functions make them.
  void update_dirty_nodes();

  /// Recomputes the culling sphere of the `animated` node `index` from its model's bounds.
  void update_animated_sphere(std::uint32_t index);

  /// Returns the attachment of a prefab's geometry node, the rig node of a `model_node`, or the model of an
  /// `animated` node. For any other node that has a parent, it is `no_index`.
  [[nodiscard]] std::uint32_t get_source_index(std::uint32_t index) const {
    return index < source_indices_.size() ? source_indices_[index] : no_index;
  }
  void set_source_index(std::uint32_t index, std::uint32_t source_index) {
    if (index >= source_indices_.size()) source_indices_.resize(index + 1, no_index);
    source_indices_[index] = source_index;
  }
  /// Returns the model that node `index` draws, or null unless the node is `animated`.
  [[nodiscard]] const AnimatedModel* find_animated_model(std::uint32_t index) const {
    return nodes[index].kind == NodeKind::animated ? &models[source_indices_[index]] : nullptr;
  }
  /// Returns the object-space bounds of the drawable node `index`.
  [[nodiscard]] const Sphere& get_local_bounds(std::uint32_t index) const {
    const AnimatedModel* model = find_animated_model(index);
    return model == nullptr ? batches.cull_data(nodes[index].content_index).bounds : model->bounds;
  }
  /// Calls `visit(i, transform)` with the world transform of each node `indices[i]`.
  template <class Visitor>
  void for_each_world_transform(std::span<const std::uint32_t> indices, const Visitor& visit) const {
    // Culling returns nodes in spatial order, so their memory accesses are scattered.
    constexpr std::size_t prefetch_distance = 24;
    const Affine* transforms = world_transforms.data();
    for (std::size_t i = 0; i < indices.size(); ++i) {
      prefetch(&transforms[indices[std::min(i + prefetch_distance, indices.size() - 1)]]);
      visit(i, transforms[indices[i]]);
    }
  }

  std::vector<Node> nodes;
  /// A root node stores its pose only here.
  std::vector<Affine> world_transforms;
  BatchTable batches;
  ModelTable models;
  /// The world-space bounding spheres of the drawable nodes. An id is a node index; see bucket.hpp for tags.
  bounds::SphereIndex spheres;
  /// Indexed by a light node's `content_index`.
  std::vector<Light> world_lights;

 private:
  struct LocalLight {
    Light light;
    std::uint32_t node_index;
  };

  /// Calls `visit(index)` on the subtree of `root` in pre-order, without recursion. A node's children are
  /// skipped if `visit` returns false.
  template <class Visitor>
  void traverse_subtree(std::uint32_t root, const Visitor& visit);
  void attach_to_parent(std::uint32_t index, std::uint32_t parent);
  void detach_from_parent(std::uint32_t index);
  void mark_subtree_dirty(std::uint32_t root);
  /// Returns the transform of node `index` relative to its parent.
  Affine& get_local_transform(std::uint32_t index) {
    return (nodes[index].parent == no_index ? world_transforms : local_transforms_)[index];
  }
  /// Updates node `index` after a change of its local transform, or marks it as dirty.
  void propagate_transform(std::uint32_t index);
  /// Returns the culling sphere and the tag of the drawable node `index`.
  [[nodiscard]] bounds::SphereEntry make_sphere_entry(std::uint32_t index) const;
  /// Recomputes the culling sphere or world-space light of node `index` from its world transform.
  void update_world_content(std::uint32_t index);

  /// Valid only for nodes that have a parent, so a flat scene does not allocate it.
  std::vector<Affine> local_transforms_;
  /// See `get_source_index`. It is empty unless a prefab has a rig.
  std::vector<std::uint32_t> source_indices_;
  /// Parallel to `world_lights`.
  std::vector<LocalLight> local_lights_;
  /// May also contain duplicates and removed nodes.
  std::vector<std::uint32_t> dirty_nodes_;
  /// A scratch buffer of `update_dirty_nodes`.
  std::vector<std::uint32_t> ancestor_stack_;
  SlotPool<Object> slots_;
  std::atomic<bool> has_dirty_nodes_ = false;
  std::mutex update_mutex_;
};

}  // namespace orrery::detail::scene
