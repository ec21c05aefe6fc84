// Maintains the overlaps of fat bounds, and the Pair of each overlap whose bodies are near enough to have
// manifolds. Fat bounds stay valid for several steps, and a body queries the broad phase only when they
// change. An overlap is new if the previous bounds were disjoint, so no hash table is needed.
#pragma once

#include "core/prefetch.hpp"
#include "physics/contact/pair_pool.hpp"
#include "physics/event_queue.hpp"
#include "physics/joint_store.hpp"
#include "physics/task_runner.hpp"

namespace orrery::detail::physics {

/// An entry of `PairManager::active`. It holds enough to skip a distant overlap without loading anything
/// else.
struct ActiveOverlap {
  /// The bodies. As in a Pair, a has the larger radius.
  std::uint32_t a;
  std::uint32_t b;
  std::uint32_t overlap;
  /// A lower bound on the distance between the two bodies.
  float min_separation = 0;
  /// For two convex bodies without a manifold, the unit vector in the contact frame of a that last separated
  /// them. It is zero if there is none.
  glm::vec3 separating_axis{0};
};

/// Owns the broad phase, the overlaps and the pairs. Parameters named `body`, `a` and `b` are body indices.
class PairManager {
 public:
  PairManager(const WorldSettings& settings, BodyStore& bodies, const JointStore& joints, EventQueue& events)
      : settings_(settings), bodies_(bodies), joints_(joints), events_(events) {}

  /// Inserts `body` in the broad phase, with empty bounds.
  void add_body(std::uint32_t body);
  /// Removes `body` from the broad phase, and removes its overlaps.
  void remove_body(std::uint32_t body);
  /// Replaces the filter of `body`, and removes its overlaps.
  void set_filter(std::uint32_t body, const Filter& filter);

  /// Updates the expected acceleration and the motion bound of `body` for the rest of the step, and
  /// recomputes its fat bounds if they are too small or much too large. Returns whether they changed, in
  /// which case the caller must call `mark_bounds_changed`. Calls for different bodies can run concurrently.
  [[nodiscard]] bool fit_bounds(std::uint32_t body);
  /// Copies the fat bounds of `body` to the broad phase, and queues the body for `find_overlaps`.
  void mark_bounds_changed(std::uint32_t body);
  void update_bounds(std::uint32_t body) {
    if (fit_bounds(body)) mark_bounds_changed(body);
  }
  /// Whether `body` has been queued since the last `clear_changed_bounds` call.
  [[nodiscard]] bool has_changed_bounds(std::uint32_t body) const { return bounds_changed_[body] != 0; }
  /// Empties the queue. The caller must have removed each overlap of a queued body that has ended.
  void clear_changed_bounds();
  /// Whether the fat bounds of `a` and `b` overlap.
  [[nodiscard]] bool bounds_overlap(std::uint32_t a, std::uint32_t b) const {
    return bounds_overlap(a, b, &Proxy::bounds);
  }

  /// Whether the types, filters and joints of `a` and `b` allow contacts between them.
  [[nodiscard]] bool should_collide(std::uint32_t a, std::uint32_t b) const;
  /// Adds each new overlap of the queued bodies.
  void find_overlaps(TaskRunner& tasks);
  /// Adds the overlap between `a` and `b` that was suppressed until now, if they have one.
  void restore_overlap(std::uint32_t a, std::uint32_t b);
  /// Sets `BodyRecord::ignored_body` of `body`, and updates its overlaps.
  void set_ignored_body(std::uint32_t body, std::uint32_t ignored_body);
  /// Removes the overlaps of `body` for which `should_collide` has become false.
  void remove_disabled_overlaps(std::uint32_t body);
  /// Unlinks `overlap` from its bodies, and queues an end event if they were touching.
  void remove_overlap(std::uint32_t overlap);
  /// Removes every overlap of `body`, so that the next `find_overlaps` call treats them as new.
  void reset_overlaps(std::uint32_t body);

  /// Adds `entry` to `active`, unless its overlap has an entry there.
  void activate(const ActiveOverlap& entry);
  /// Removes the overlap of `active[index]`, and replaces that entry with the last one.
  void remove_active(std::size_t index);
  /// Removes the entries of `active` that have no awake body.
  void deactivate_sleeping_overlaps();

  /// Returns the index of the Pair of `overlap`, or `no_index` if it has none.
  [[nodiscard]] std::uint32_t get_pair_index(std::uint32_t overlap) const { return statuses_[overlap].pair; }
  /// Returns the Pair of `overlap`, or null if it has none.
  [[nodiscard]] Pair* find_pair(std::uint32_t overlap) const {
    return statuses_[overlap].pair == no_index ? nullptr : &pairs_[statuses_[overlap].pair];
  }
  /// Returns the Pair of `entry`, which it creates if necessary. This and `release_pair` can run concurrently
  /// for different overlaps.
  Pair& acquire_pair(const ActiveOverlap& entry) {
    std::uint32_t& pair = statuses_[entry.overlap].pair;
    if (pair == no_index) pair = pairs_.allocate({entry.a, entry.b});
    return pairs_[pair];
  }
  /// Releases the Pair of `overlap`, which must have one.
  void release_pair(std::uint32_t overlap) {
    pairs_.release(std::exchange(statuses_[overlap].pair, no_index));
  }
  void prefetch_overlap(std::uint32_t overlap) const { prefetch(&statuses_[overlap]); }

  /// Reduces the manifolds of `pair`, which must have one, to a single world-space contact. `a` and `b` are
  /// the states of its bodies for which the manifolds are valid.
  [[nodiscard]] Touch make_touch(const Pair& pair, const BodyState& a, const BodyState& b) const;
  /// Returns the `contact_ended` or `sensor_left` event for `pair`.
  [[nodiscard]] Event make_end_event(const Pair& pair) const;

  [[nodiscard]] Pair& operator[](std::uint32_t pair) const { return pairs_[pair]; }
  /// Whether `overlap` has been unlinked from its bodies.
  [[nodiscard]] bool is_removed(std::uint32_t overlap) const { return statuses_[overlap].is_removed; }
  [[nodiscard]] const BroadPhase& broad_phase() const { return broad_phase_; }
  [[nodiscard]] std::uint32_t get_body(BroadPhase::Handle handle) const {
    return body_by_handle_[handle.index];
  }

  /// Calls `visit(entry, other_body)` for each overlap of `body`, with a new ActiveOverlap. `visit` may
  /// remove that overlap.
  template <class Visit>
  void for_each_overlap(std::uint32_t body, const Visit& visit) const {
    for (std::uint32_t next = first_overlaps_[body]; next != no_index;) {
      ORRERY_ASSERT(!is_removed(next));
      const Overlap& overlap = overlaps_[next];
      const int side = overlap.side_of(body);
      const ActiveOverlap entry{overlap.bodies[0], overlap.bodies[1],
                                std::exchange(next, overlap.links[side].next)};
      visit(entry, overlap.bodies[1 - side]);
    }
  }
  /// Calls `visit(pair)` for each Pair of `body`.
  template <class Visit>
  void for_each_pair(std::uint32_t body, const Visit& visit) const {
    for_each_overlap(body, [&](const ActiveOverlap& entry, std::uint32_t /*other_body*/) {
      if (const Pair* pair = find_pair(entry.overlap)) visit(*pair);
    });
  }

  /// The overlaps that the narrow phase processes at the start of a step, which include all of an awake body.
  std::vector<ActiveOverlap> active;

 private:
  /// A sphere that contains a body until the end of the step. For a body that moves by more than its radius,
  /// the sphere moves too, so that a cloud of fast particles has pairs only between those that can meet.
  struct FatBounds {
    /// The sphere at `start_time`.
    Sphere sphere;
    glm::vec3 velocity{0};
    float start_time = 0;
  };

  struct alignas(64) Proxy {
    FatBounds bounds;
    /// The value of `bounds` at the last `find_overlaps` call.
    FatBounds searched_bounds;
  };

  /// Two bodies whose fat bounds overlap. In a moving pile, most are too far apart to need a Pair.
  struct Overlap {
    /// The adjacent overlaps in one body's list, or `no_index` at an end of it.
    struct Link {
      std::uint32_t previous;
      std::uint32_t next;
    };

    std::array<std::uint32_t, 2> bodies;
    /// One link for each element of `bodies`.
    std::array<Link, 2> links;

    [[nodiscard]] int side_of(std::uint32_t body) const { return bodies[1] == body ? 1 : 0; }
  };

  /// The fields of an overlap that the narrow phase reads.
  struct OverlapStatus {
    std::uint32_t pair = no_index;
    /// Whether it has an entry in `active`.
    bool is_active = false;
    bool is_removed = false;
  };

  /// The buffers of one parallel task of `find_overlaps`.
  struct alignas(64) Chunk {
    std::vector<std::array<std::uint32_t, 2>> new_overlaps;
    std::vector<BroadPhase::Handle> query_results;
  };

  /// Returns a sphere that contains `bounds` throughout their motion.
  [[nodiscard]] Sphere get_swept_sphere(const FatBounds& bounds) const;
  [[nodiscard]] bool bounds_overlap(std::uint32_t a, std::uint32_t b, FatBounds Proxy::* member) const;
  void find_new_overlaps(std::uint32_t body, Chunk& chunk) const;
  void add_overlap(std::uint32_t a, std::uint32_t b);
  /// Returns the link of `overlap` in the list of `body`.
  Overlap::Link& get_link(std::uint32_t overlap, std::uint32_t body) {
    return overlaps_[overlap].links[overlaps_[overlap].side_of(body)];
  }

  const WorldSettings& settings_;
  BodyStore& bodies_;
  const JointStore& joints_;
  EventQueue& events_;

  BroadPhase broad_phase_;
  /// Maps the index of a broad-phase handle to its body.
  std::vector<std::uint32_t> body_by_handle_;

  // Indexed by body.
  std::vector<BroadPhase::Handle> handles_;
  std::vector<Proxy> proxies_;
  std::vector<std::uint8_t> bounds_changed_;
  /// A compact copy of whether the type is `BodyType::fixed`.
  std::vector<std::uint8_t> is_static_;
  /// The head of each body's doubly linked list of overlaps, which continues through `Overlap::links`.
  std::vector<std::uint32_t> first_overlaps_{no_index};

  std::vector<std::uint32_t> changed_bodies_;
  std::vector<Overlap> overlaps_;
  /// Indexed by overlap.
  std::vector<OverlapStatus> statuses_;
  IndexPool overlap_indices_;
  PairPool pairs_;
  std::vector<Chunk> chunks_;
};

/// Exchanges the two bodies of `touch`, and reverses its normal to match.
inline void swap_bodies(Touch& touch) {
  std::swap(touch.a, touch.b);
  touch.normal = -touch.normal;
}

}  // namespace orrery::detail::physics
