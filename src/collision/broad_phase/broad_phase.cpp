// Each object is in one of two sets of trees, static or moving. The pairs of static objects are cached
// between frames, so a frame only has to find the moving-moving and moving-static pairs.
#include <orrery/bounds/sphere_ops.hpp>
#include <orrery/collision/broad_phase.hpp>

#include "collision/broad_phase/dynamic_sphere_bvh.hpp"
#include "core/slot_pool.hpp"
#include "geometry/validate.hpp"

#include <atomic>
#include <mutex>
#include <numeric>
#include <utility>

namespace orrery {

using namespace detail;
using namespace detail::collision;

namespace {

using Handle = BroadPhase::Handle;

/// The number of frames between checks for objects that have stopped. An object becomes static if it has not
/// moved since the previous check.
constexpr unsigned static_check_interval = 16;

/// Adapts a callable `callback(id, sphere, limit)` to the SphereVisitor interface.
template <class Callback>
class CallbackVisitor final : public SphereVisitor {
 public:
  explicit CallbackVisitor(const Callback& callback) : callback_(callback) {}
  void visit(std::uint32_t id, const Sphere& sphere) override { callback_(id, sphere, limit); }

 private:
  const Callback& callback_;
};

/// A bucket sort on the first id of each pair, which takes linear time if those ids are evenly distributed.
class PairSorter {
 public:
  /// Returns `pairs` in ascending order, valid until the next call. Every id must be below `id_count`.
  std::span<const IdPair> sort_pairs(std::span<const IdPair> pairs, std::size_t id_count) {
    constexpr std::size_t max_insertion_sort_size = 32;
    const int bucket_shift = 32 + std::bit_width(id_count / (2 * pairs.size() + 1));
    bucket_offsets_.assign((id_count >> (bucket_shift - 32)) + 2, 0);
    for (const IdPair pair : pairs) ++bucket_offsets_[(pair >> bucket_shift) + 1];
    const bool has_large_bucket = std::ranges::max(bucket_offsets_) > max_insertion_sort_size;
    std::partial_sum(bucket_offsets_.begin(), bucket_offsets_.end(), bucket_offsets_.begin());
    sorted_pairs_.resize(pairs.size());
    // Scattering advances each offset from the start of its bucket to the end.
    for (const IdPair pair : pairs) sorted_pairs_[bucket_offsets_[pair >> bucket_shift]++] = pair;
    if (has_large_bucket) {
      for (std::size_t i = 0; i + 1 < bucket_offsets_.size(); ++i) {
        std::sort(sorted_pairs_.data() + (i == 0 ? 0 : bucket_offsets_[i - 1]),
                  sorted_pairs_.data() + bucket_offsets_[i]);
      }
    }
    // One insertion sort over the whole array orders all the small buckets.
    for (std::size_t i = 1; i < sorted_pairs_.size(); ++i) {
      for (std::size_t j = i; j > 0 && sorted_pairs_[j] < sorted_pairs_[j - 1]; --j)
        std::swap(sorted_pairs_[j], sorted_pairs_[j - 1]);
    }
    return sorted_pairs_;
  }

 private:
  std::vector<std::size_t> bucket_offsets_;
  std::vector<IdPair> sorted_pairs_;
};

}  // namespace

/// The implementation of BroadPhase. An object's id is the index of its handle.
class BroadPhase::State {
 public:
  [[nodiscard]] bool contains(Handle handle) const { return slots_.contains(handle); }
  /// Throws Error if `handle` is stale or belongs to another BroadPhase.
  [[nodiscard]] std::uint32_t get_id(Handle handle) const { return slots_.get_index("handle", handle); }
  [[nodiscard]] Handle get_handle(std::uint32_t id) const { return slots_.get_handle(id); }
  [[nodiscard]] std::size_t size() const { return slots_.live_count(); }

  [[nodiscard]] Sphere get_sphere(std::uint32_t id) const {
    const std::scoped_lock lock(mutex_);  // A query on another thread may be rebuilding the trees.
    return objects_[id].tree_kind == TreeKind::none ? Sphere() : get_bvh(objects_[id].tree_kind).sphere(id);
  }

  Handle add_object(const Sphere& sphere, const Filter& filter) {
    if (size() == max_objects)
      throw_error("cannot add an object: the size has reached BroadPhase::max_objects ({})", max_objects);
    const std::uint32_t id = slots_.allocate(objects_).index;
    objects_[id].filter = filter;
    move_to_tree(id, sphere.empty() ? TreeKind::none : TreeKind::static_objects, sphere);
    return get_handle(id);
  }

  void move_object(std::uint32_t id, const Sphere& sphere) {
    Object& object = objects_[id];
    if (object.tree_kind != TreeKind::none && get_bvh(object.tree_kind).sphere(id) == sphere) return;
    object.has_moved = true;
    if (object.tree_kind != TreeKind::moving_objects || sphere.empty())
      return move_to_tree(id, sphere.empty() ? TreeKind::none : TreeKind::moving_objects, sphere);
    get_bvh(TreeKind::moving_objects).set_sphere(id, sphere);
    mark_dirty();
  }

  void set_filter(std::uint32_t id, const Filter& filter) {
    objects_[id].filter = filter;
    // A tree computes its subtree filters only when it is built, so the object is reinserted.
    move_to_tree(id, objects_[id].tree_kind, get_sphere(id));
  }

  void remove_object(std::uint32_t id) {
    move_to_tree(id, TreeKind::removed, {});
    slots_.release(id);
  }

  std::span<const Pair> update_pairs() {
    if (!pairs_dirty_) return pairs_;
    if (++frame_count_ % static_check_interval == 0) make_stopped_objects_static();
    update_trees();
    ORRERY_ASSERT(static_pair_count_ <= pairs_.size());
    pairs_.resize(static_pair_count_);
    if (!dirty_static_ids_.empty()) update_static_pairs();
    new_pairs_.clear();
    get_bvh(TreeKind::moving_objects).find_pairs(get_bvh(TreeKind::moving_objects), new_pairs_);
    get_bvh(TreeKind::moving_objects).find_pairs(get_bvh(TreeKind::static_objects), new_pairs_);
    append_new_pairs();
    pairs_dirty_ = false;
    return pairs_;
  }

  /// Calls `visit(handle, sphere, limit)` for each object in `layer_mask` that may be within `limit` of
  /// `query`, which is a point, a Ray or a Frustum. `visit` may lower its `limit` argument.
  template <class Query, class Visit>
  void for_each_candidate(const Query& query, float limit, std::uint32_t layer_mask,
                          const Visit& visit) const {
    update_trees();
    const auto visit_id = [&](std::uint32_t id, const Sphere& sphere, float& current_limit) {
      visit(get_handle(id), sphere, current_limit);
    };
    CallbackVisitor visitor(visit_id);
    visitor.limit = limit;
    visitor.layer_mask = layer_mask;
    for (const DynamicSphereBvh& bvh : bvhs_) {
      for (const SphereBvh& tree : bvh.trees()) tree.traverse(query, visitor);
    }
  }

  /// Returns the object with the smallest distance that is at most `limit`. The distance is `refine(handle)`
  /// if `refine` is set, and otherwise its lower bound, `compute_distance(sphere)`. The smaller handle wins a
  /// tie.
  template <class Query, class ComputeDistance>
  std::optional<Found> find_closest(const Query& query, float limit, std::uint32_t layer_mask,
                                    const Refine& refine, const ComputeDistance& compute_distance) const {
    std::optional<Found> closest;
    for_each_candidate(query, limit, layer_mask,
                       [&](Handle handle, const Sphere& sphere, float& current_limit) {
                         std::optional<float> distance = compute_distance(sphere);
                         if (refine && distance && *distance <= current_limit) distance = refine(handle);
                         if (!distance || !(*distance <= current_limit) ||
                             (closest && *distance == current_limit && closest->handle < handle))
                           return;
                         closest = Found{handle, *distance};
                         current_limit = *distance;
                       });
    return closest;
  }

 private:
  /// Where an object is stored. The values below `none` index `bvhs_`.
  enum class TreeKind : std::uint8_t {
    static_objects,
    moving_objects,
    none,     ///< The object's sphere is empty.
    removed,  ///< The slot is free.
  };

  struct Object {
    Filter filter;
    TreeKind tree_kind = TreeKind::removed;
    /// Whether the object has moved since the last `make_stopped_objects_static`.
    bool has_moved = false;
    /// Whether the object is in `dirty_static_ids_`.
    bool static_pairs_dirty = false;
    /// Whether the object may be in a cached static pair.
    bool may_have_static_pairs = false;
  };

  [[nodiscard]] DynamicSphereBvh& get_bvh(TreeKind kind) const {
    ORRERY_ASSERT(kind < TreeKind::none);
    return bvhs_[std::to_underlying(kind)];
  }

  void mark_dirty() {
    pairs_dirty_ = true;
    trees_dirty_.store(true, std::memory_order_relaxed);
  }

  /// Updates the trees lazily. With double-checked locking, the first of several concurrent queries after a
  /// change does the work.
  void update_trees() const {
    if (!trees_dirty_.load(std::memory_order_acquire)) return;
    const std::scoped_lock lock(mutex_);
    if (!trees_dirty_.load(std::memory_order_relaxed)) return;
    for (DynamicSphereBvh& bvh : bvhs_) bvh.update_trees();
    trees_dirty_.store(false, std::memory_order_release);
  }

  void invalidate_static_pairs(std::uint32_t id) {
    if (!objects_[id].static_pairs_dirty) dirty_static_ids_.push_back(id);
    objects_[id].static_pairs_dirty = true;
  }

  /// Erases object `id` from its current tree, if any, and inserts it with `sphere` into `destination`.
  void move_to_tree(std::uint32_t id, TreeKind destination, const Sphere& sphere) {
    Object& object = objects_[id];
    if (object.tree_kind == TreeKind::static_objects || destination == TreeKind::static_objects)
      invalidate_static_pairs(id);
    if (object.tree_kind < TreeKind::none) get_bvh(object.tree_kind).erase(id);
    if (destination < TreeKind::none) get_bvh(destination).insert(id, sphere, object.filter);
    object.tree_kind = destination;
    mark_dirty();
  }

  /// Transfers to the static trees each moving object that has not moved since the previous call.
  void make_stopped_objects_static() {
    update_trees();
    for (const SphereBvh& tree : get_bvh(TreeKind::moving_objects).trees()) {
      tree.for_each_sphere([&](std::uint32_t slot, std::uint32_t id) {
        if (!std::exchange(objects_[id].has_moved, false))
          move_to_tree(id, TreeKind::static_objects, tree.sphere(slot));
      });
    }
  }

  /// Updates the cached static pairs. If more than 1/8 of the static objects are dirty, all pairs are
  /// recomputed. Otherwise each dirty object is queried individually.
  void update_static_pairs() {
    const DynamicSphereBvh& static_bvh = get_bvh(TreeKind::static_objects);
    new_pairs_.clear();
    if (dirty_static_ids_.size() > static_bvh.size() / 8) {
      pairs_.clear();
      static_bvh.find_pairs(static_bvh, new_pairs_);
    } else {
      if (std::ranges::any_of(dirty_static_ids_,
                              [&](std::uint32_t id) { return objects_[id].may_have_static_pairs; })) {
        std::erase_if(pairs_, [&](const Pair& pair) {
          return objects_[pair.a.index].static_pairs_dirty || objects_[pair.b.index].static_pairs_dirty;
        });
      }
      for (const std::uint32_t id : dirty_static_ids_) {
        if (objects_[id].tree_kind != TreeKind::static_objects) continue;
        const Sphere sphere = static_bvh.sphere(id);
        const auto add_pair = [&](Handle other_handle, const Sphere& other_sphere, float& /*limit*/) {
          const Object& other = objects_[other_handle.index];
          if (other.tree_kind != TreeKind::static_objects) return;
          // A pair of two dirty objects is added only by the one with the smaller id.
          if (other.static_pairs_dirty && other_handle.index <= id) return;
          if (!intersects(sphere, other_sphere) || !filters_match(objects_[id].filter, other.filter)) return;
          new_pairs_.push_back(make_id_pair(id, other_handle.index));
        };
        for_each_candidate(sphere.center, sphere.radius, objects_[id].filter.mask, add_pair);
      }
    }
    for (const std::uint32_t id : dirty_static_ids_)
      objects_[id].static_pairs_dirty = objects_[id].may_have_static_pairs = false;
    dirty_static_ids_.clear();
    for (const IdPair pair : new_pairs_) {
      objects_[static_cast<std::uint32_t>(pair)].may_have_static_pairs = true;
      objects_[pair >> 32U].may_have_static_pairs = true;
    }
    append_new_pairs();
    static_pair_count_ = pairs_.size();
  }

  /// Appends `new_pairs_` to `pairs_`. Sorting makes their order independent of the structure of the trees,
  /// which depends on when queries triggered updates.
  void append_new_pairs() {
    for (const IdPair pair : pair_sorter_.sort_pairs(new_pairs_, objects_.size())) {
      pairs_.push_back({get_handle(pair >> 32U), get_handle(static_cast<std::uint32_t>(pair))});
    }
  }

  /// Indexed by id.
  std::vector<Object> objects_;
  SlotPool<Handle> slots_;
  /// The objects that have entered or left the static trees since the last `update_static_pairs`.
  std::vector<std::uint32_t> dirty_static_ids_;
  /// Indexed by TreeKind.
  mutable std::array<DynamicSphereBvh, 2> bvhs_;
  /// Guards the lazy update of `bvhs_`.
  mutable std::mutex mutex_;
  mutable std::atomic<bool> trees_dirty_ = false;

  /// The `static_pair_count_` cached static pairs, followed by the pairs that include a moving object.
  std::vector<Pair> pairs_;
  std::size_t static_pair_count_ = 0;
  bool pairs_dirty_ = false;
  /// The number of `update_pairs` calls that followed a change.
  unsigned frame_count_ = 0;
  std::vector<IdPair> new_pairs_;
  PairSorter pair_sorter_;
};

BroadPhase::BroadPhase() : state_(std::make_unique<State>()) {}
BroadPhase::BroadPhase(BroadPhase&& other) noexcept = default;
BroadPhase& BroadPhase::operator=(BroadPhase&& other) noexcept = default;
BroadPhase::~BroadPhase() = default;

Handle BroadPhase::add(const Sphere& sphere, const Filter& filter) {
  validate_sphere(sphere);
  return state_->add_object(sphere, filter);
}

void BroadPhase::move(Handle handle, const Sphere& sphere) {
  validate_sphere(sphere);
  state_->move_object(state_->get_id(handle), sphere);
}

void BroadPhase::set_filter(Handle handle, const Filter& filter) {
  state_->set_filter(state_->get_id(handle), filter);
}
void BroadPhase::remove(Handle handle) { state_->remove_object(state_->get_id(handle)); }
std::size_t BroadPhase::size() const { return state_->size(); }
bool BroadPhase::contains(Handle handle) const { return state_->contains(handle); }
Sphere BroadPhase::sphere(Handle handle) const { return state_->get_sphere(state_->get_id(handle)); }
std::span<const BroadPhase::Pair> BroadPhase::pairs() { return state_->update_pairs(); }

void BroadPhase::query(const Sphere& sphere, std::vector<Handle>& handles, std::uint32_t mask) const {
  validate_sphere(sphere);
  handles.clear();
  if (sphere.empty()) return;
  state_->for_each_candidate(sphere.center, sphere.radius, mask,
                             [&](Handle handle, const Sphere& candidate, float& /*limit*/) {
                               if (intersects(sphere, candidate)) handles.push_back(handle);
                             });
}

void BroadPhase::query(const Frustum& frustum, std::vector<Handle>& handles, std::uint32_t mask) const {
  for (const glm::vec4& plane : frustum.planes) validate_finite("frustum.planes", plane);
  handles.clear();
  state_->for_each_candidate(frustum, 0, mask, [&](Handle handle, const Sphere& candidate, float& /*limit*/) {
    if (intersects(frustum, candidate)) handles.push_back(handle);
  });
}

void BroadPhase::query(const Ray& ray, std::vector<Handle>& handles, std::uint32_t mask) const {
  validate_ray(ray);
  handles.clear();
  state_->for_each_candidate(ray, ray.max_t, mask,
                             [&](Handle handle, const Sphere& candidate, float& /*limit*/) {
                               if (orrery::raycast(candidate, ray)) handles.push_back(handle);
                             });
}

std::optional<BroadPhase::Found> BroadPhase::raycast(const Ray& ray, std::uint32_t mask,
                                                     const Refine& refine) const {
  validate_ray(ray);
  return state_->find_closest(ray, ray.max_t, mask, refine,
                              [&](const Sphere& sphere) { return orrery::raycast(sphere, ray); });
}

std::optional<BroadPhase::Found> BroadPhase::nearest(const glm::vec3& point, std::uint32_t mask,
                                                     const Refine& refine) const {
  validate_finite("point", point);
  return state_->find_closest(point, infinity<float>, mask, refine, [&](const Sphere& sphere) {
    return static_cast<float>(
        std::max(0.0, glm::distance(glm::dvec3(point), glm::dvec3(sphere.center)) - sphere.radius));
  });
}

}  // namespace orrery
