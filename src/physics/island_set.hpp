// Groups bodies into islands, and sorts the bodies and their constraints by island.
#pragma once

#include "core/disjoint_sets.hpp"
#include "physics/contact/narrow_phase.hpp"

namespace orrery::detail::physics {

/// A joint to solve, with the data that is needed to schedule and batch it.
struct ActiveJoint : JointSummary {
  std::uint32_t joint;
  std::array<BodyType, 2> types;
};

/// A set of dynamic bodies that contacts and joints connect, and its next interval.
struct Island {
  struct Range {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  /// The island's elements in the arrays of its IslandSet.
  Range bodies{};
  Range manifolds{};
  Range joints{};
  /// In seconds since the start of the step.
  double start_time = 0;
  double end_time = 0;
  /// The substep rate is the world's minimum times `2^(substep_level / 2)`. It is negative only without
  /// constraints.
  int substep_level = 0;
  /// The largest `ActiveManifold::min_substep_rate`.
  float anticipated_rate = 0;
  /// The tolerance of the whole island as a Column.
  float buckling_tolerance = infinity<float>;
  /// The fraction of `JointRecord::slack` that remains after the interval.
  float slack_decay = 0;
  /// The factor by which the errors of its constraints may exceed their tolerances.
  float tolerance_scale = 1;
  /// The number of times that the interval has been solved again with other tiers.
  std::uint8_t retry_count = 0;
  /// Whether a body has a `BodySchedule::doubling_count` above 0.
  bool has_tiers = false;
  /// Whether a body has a finite `BodySchedule::buckling_tolerance`.
  bool has_columns = false;
  /// Whether the interval has yet to be solved.
  bool is_pending = true;
  /// Whether a motor or a damper of one of its joints takes energy from the island.
  bool is_damped = false;
  /// Whether a joint attaches it to the world, or to a body that is not dynamic.
  bool is_anchored = false;

  /// Whether an impact of `kind` needs no more than its speculative contact, because damped joints absorb the
  /// error, and no anchor resists it.
  [[nodiscard]] bool absorbs(ImpactKind kind) const {
    return is_damped && !is_anchored && kind == ImpactKind::mild;
  }
};

/// Where a dynamic body is in an IslandSet.
struct IslandLocation {
  /// The body's island while that is pending, and otherwise `no_index`.
  std::uint32_t island = no_index;
  std::uint32_t index_in_island = 0;
};

/// Returns the dynamic bodies of an ActiveManifold or an ActiveJoint. If it has only one, that is both
/// elements.
std::array<std::uint32_t, 2> get_dynamic_bodies(const auto& constraint) {
  return {constraint.bodies[constraint.types[0] == BodyType::dynamic ? 0 : 1],
          constraint.bodies[constraint.types[1] == BodyType::dynamic ? 1 : 0]};
}

/// Every island of the current step, and their elements. Their order does not depend on the thread count.
class IslandSet {
 public:
  IslandSet(const BodyStore& bodies, const JointStore& joints, TaskRunner& tasks)
      : bodies_(bodies), joints_(joints), tasks_(tasks) {}

  [[nodiscard]] const Island& get_island(std::uint32_t island) const { return islands_[island]; }
  /// Returns the pending island of the dynamic `body`.
  [[nodiscard]] const Island& get_island_of(std::uint32_t body) const {
    return islands_[locations[body].island];
  }
  [[nodiscard]] std::span<const std::uint32_t> get_bodies(const Island& island) const {
    return std::span(island_bodies_).subspan(island.bodies.first, island.bodies.count);
  }
  /// Returns the manifolds of all islands, which `Island::manifolds` refers to.
  [[nodiscard]] std::span<const ActiveManifold> get_manifolds() const { return island_manifolds_; }
  [[nodiscard]] std::span<const ActiveManifold> get_manifolds(const Island& island) const {
    return get_manifolds().subspan(island.manifolds.first, island.manifolds.count);
  }
  [[nodiscard]] std::span<const ActiveJoint> get_joints(const Island& island) const {
    return std::span(island_joints_).subspan(island.joints.first, island.joints.count);
  }

  /// Indexed by body.
  std::vector<IslandLocation> locations;

 protected:
  /// Removes all islands, and keeps the buffers.
  void clear_islands();
  /// Appends the islands that the dynamic `bodies` form with their joints and with `manifold_lists`.
  void append_islands(std::span<const std::uint32_t> bodies,
                      std::span<const std::vector<ActiveManifold>> manifold_lists);

  const BodyStore& bodies_;
  const JointStore& joints_;
  TaskRunner& tasks_;
  std::vector<Island> islands_;

 private:
  /// Consecutive constraints of one list that belong to the same island.
  struct Run {
    std::uint32_t island;
    std::uint32_t count;
    /// The index at which they are stored.
    std::uint32_t destination;
  };

  /// Replaces `list` with the joints whose first dynamic body is in `bodies`.
  void collect_joints(std::span<const std::uint32_t> bodies, std::vector<ActiveJoint>& list) const;
  template <class Active>
  void unite_bodies(std::span<const std::vector<Active>> lists);
  /// Appends an island for each of `components_`, and stores `bodies` in them.
  void create_islands(std::span<const std::uint32_t> bodies);
  /// Gives the range `member` of each new island as many elements of `items` as it counts, and empties it.
  template <class T>
  void allocate_ranges(std::vector<T>& items, Island::Range Island::* member);
  /// Stores the constraints of `lists` in `items`, in the range `member` of their islands.
  template <class Active>
  void store_constraints(std::span<const std::vector<Active>> lists, std::vector<Active>& items,
                         Island::Range Island::* member);

  /// These arrays only grow. The elements after those of the last island are unused.
  std::vector<std::uint32_t> island_bodies_;
  std::vector<ActiveManifold> island_manifolds_;
  std::vector<ActiveJoint> island_joints_;
  std::size_t first_new_island_ = 0;
  DisjointSets components_;
  /// One list for each parallel task.
  std::vector<std::vector<ActiveJoint>> joint_lists_;
  std::vector<std::vector<Run>> run_lists_;
};

}  // namespace orrery::detail::physics
