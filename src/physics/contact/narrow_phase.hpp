// The narrow phase. It skips a pair whose bodies cannot have closed the separation that was last measured,
// and reuses the manifolds of a pair with little relative motion.
#pragma once

#include "physics/contact/contact_generator.hpp"
#include "physics/contact/pair_manager.hpp"
#include "physics/contact/pair_motion.hpp"

namespace orrery::detail::physics {

/// A manifold to solve, with the data that is needed to schedule and batch it. If `point_count` is 0, there
/// is no manifold: the pair rotates too fast to predict, and the entry only limits the interval.
struct ActiveManifold {
  /// The index of the Pair, or `no_index` if there is no manifold.
  std::uint32_t pair;
  /// The index in `Pair::manifolds`.
  std::uint32_t manifold;
  /// A copy of `Pair::bodies`.
  std::array<std::uint32_t, 2> bodies;
  /// The longest interval that the pair allows, in seconds.
  float max_duration;
  float impact_delay;
  /// See `PairMotion::estimate_substep_rate`.
  float min_substep_rate;
  ImpactKind impact_kind;
  std::array<BodyType, 2> types;
  std::uint8_t point_count : 4;
  bool is_loaded : 1;
  bool has_rolling_resistance : 1;
  bool has_sleeping_body : 1;
  bool is_crushing : 1;
};

class NarrowPhase {
 public:
  NarrowPhase(const WorldSettings& settings, BodyStore& bodies, PairManager& pairs, EventQueue& events,
              TaskRunner& tasks)
      : settings_(settings), bodies_(bodies), pairs_(pairs), events_(events), tasks_(tasks) {}

  /// Updates every active overlap, at the start of a step.
  void update_active_overlaps();
  /// Updates the overlaps of `bodies`, which have been advanced to `time`. Other bodies are extrapolated to
  /// that time.
  void update_overlaps_of(std::span<const std::uint32_t> bodies, double time);

  /// Returns the ActiveManifolds of the updates since the last `clear_manifolds` call, in one list for each
  /// parallel task. The lists do not depend on the thread count.
  [[nodiscard]] std::span<std::vector<ActiveManifold>> get_manifold_lists() {
    return std::span(manifold_lists_).first(list_count_);
  }
  void clear_manifolds() { list_count_ = 0; }

 private:
  /// A pair with a new contact, which may be at a seam.
  struct SeamCandidate {
    ActiveOverlap* entry;
    /// The range of its planes in `Chunk::support_planes`.
    std::size_t first_plane = 0;
    std::size_t plane_count = 0;
  };

  /// The buffers of one parallel task.
  struct alignas(64) Chunk {
    /// The task's element of `manifold_lists_`, which is here while the task runs, to avoid false sharing.
    std::vector<ActiveManifold> manifolds;
    /// The entries whose overlaps must be removed, in ascending order.
    std::vector<const ActiveOverlap*> to_remove;
    std::vector<Event> events;
    std::vector<SeamCandidate> seam_candidates;
    std::vector<SupportPlane> support_planes;
  };

  void update_entries(std::span<ActiveOverlap> entries, double time);
  void update_chunk(std::span<ActiveOverlap> entries, Chunk& chunk);
  /// Updates the manifolds and the separation of `entry`, whose bodies have the states `a` and `b`.
  void update_pair(ActiveOverlap& entry, const BodyState& a, const BodyState& b, Chunk& chunk);
  void update_sensor(const ActiveOverlap& entry, const BodyState& a, const BodyState& b, Chunk& chunk);
  /// Updates the manifold and the separation of `entry`, whose bodies are spheres.
  void update_spheres(ActiveOverlap& entry, const PairMotion& motion, float margin);
  /// Rebuilds the manifolds of `entry`, and sets its separation and its axis.
  void rebuild_manifolds(ActiveOverlap& entry, const PairMotion& motion, const BodyPose& pose, float margin,
                         std::span<const SupportPlane> support_planes);
  /// Rebuilds the manifolds of the seam candidates that have support planes.
  void resolve_seams(Chunk& chunk);
  /// Queues the manifolds of `entry` for the solver, and its end event if it has separated.
  void report_pair(ActiveOverlap& entry, const PairMotion& motion, Chunk& chunk);
  /// Returns the distance by which the bodies of `entry` can approach each other in the rest of the step.
  [[nodiscard]] float get_motion_bound(const ActiveOverlap& entry) const {
    return bodies_.motion_bounds[entry.a].next_step + bodies_.motion_bounds[entry.b].next_step;
  }
  /// Returns the separation up to which `entry`, whose smaller body is `b`, needs contacts.
  [[nodiscard]] float get_margin(const ActiveOverlap& entry, const BodyState& b) const;

  const WorldSettings& settings_;
  BodyStore& bodies_;
  PairManager& pairs_;
  EventQueue& events_;
  TaskRunner& tasks_;

  /// The time of the current update since the start of the step, and the time that remains in the step.
  double time_ = 0;
  float remaining_time_ = 0;
  RestTest rest_test_;
  std::vector<Chunk> chunks_;
  std::size_t chunk_count_ = 0;
  std::vector<std::vector<ActiveManifold>> manifold_lists_;
  std::size_t list_count_ = 0;
  /// The entries of `update_overlaps_of`, and for each body whether its overlaps are among them.
  std::vector<ActiveOverlap> selected_overlaps_;
  std::vector<std::uint8_t> is_selected_;
};

}  // namespace orrery::detail::physics
