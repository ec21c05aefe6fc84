// Sleeping and waking. An island is a connected component of the graph of contacts and joints between
// non-static bodies, and it sleeps as a unit. A sleeping island is in neither the awake list nor the active
// pair list, so it costs no time.
#pragma once

#include "core/disjoint_sets.hpp"
#include "physics/contact/pair_manager.hpp"

namespace orrery::detail::physics {

class IslandManager {
 public:
  IslandManager(const WorldSettings& settings, BodyStore& bodies, const JointStore& joints,
                PairManager& pairs, EventQueue& events)
      : settings_(settings), bodies_(bodies), joints_(joints), pairs_(pairs), events_(events) {}

  /// Wakes `body`, and appends it to `BodyStore::awake` with every sleeping dynamic body that is connected to
  /// it by contacts and joints. A static body wakes none.
  void wake_island(std::uint32_t body);
  /// Wakes the islands of `body` and of its dynamic neighbours. Unlike `wake_island`, this works for a static
  /// body.
  void wake_with_neighbors(std::uint32_t body);

  /// Records the motion of the awake `body` over the last step. Calls for different bodies can run
  /// concurrently.
  void track_motion(std::uint32_t body);
  /// Puts to sleep each island whose bodies are all at rest, and deactivates the pairs that have no awake
  /// body.
  void put_islands_to_sleep();

 private:
  /// Tells a body at rest from one that is slow but accelerating, such as a ball at its turning point on a
  /// gentle slope. It compares mean velocities over consecutive periods, so solver noise averages out.
  struct RestDetector {
    /// The translation, and the rotation vector times the bounding radius, so far in the current period.
    std::array<glm::vec3, 2> displacement{};
    /// The mean rates of those over the previous period.
    std::array<glm::vec3, 2> previous_velocity{};
    /// The fastest mean velocity since it last reversed, and the speed of the one before that reversal. The
    /// first reversal can be a turning point, so it leaves that speed at 0.
    std::array<glm::vec3, 2> peak_velocity{};
    float previous_peak_speed = 0;
    float elapsed = 0;
    bool has_reversed = false;
    bool has_previous_period = false;
    bool is_at_rest = false;

    /// Records the mean `velocity` of a period, and returns whether it is part of a vibration that does not
    /// grow.
    bool track_vibration(const std::array<glm::vec3, 2>& velocity);
  };

  template <class Visit>
  void for_each_neighbor(std::uint32_t body, const Visit& visit) const;
  /// Rebuilds `islands_` from the contacts and joints between awake bodies.
  void find_islands();

  const WorldSettings& settings_;
  BodyStore& bodies_;
  const JointStore& joints_;
  PairManager& pairs_;
  EventQueue& events_;
  /// Indexed by body.
  std::vector<RestDetector> detectors_;
  /// The islands, as sets of indices into `BodyStore::awake`.
  DisjointSets islands_;
  /// For the representative of each island, whether the island must stay awake.
  std::vector<std::uint8_t> island_is_active_;
};

}  // namespace orrery::detail::physics
