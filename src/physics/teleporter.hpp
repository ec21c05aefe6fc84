// Teleports bodies, and carries along those that are joined to them.
#pragma once

#include "physics/simulation.hpp"

namespace orrery::detail::physics {

/// Carrying waits for the next step, so a caller that poses each body of an assembly gets exactly those
/// poses.
class Teleporter {
 public:
  explicit Teleporter(Simulation& simulation) : simulation_(simulation) {}

  /// Moves the body frame of `body` to `pose`, and wakes the bodies that this affects.
  void teleport(std::uint32_t body, const BodyPose& pose);
  /// Moves each dynamic body whose joint a teleport has pulled apart, by the same rigid motion, and repeats
  /// that along further joints.
  void carry_joined_bodies();

 private:
  struct Move {
    Body body;
    BodyPose start_pose;
  };

  Simulation& simulation_;
  /// The bodies with joints that have been teleported since the last step, each listed once.
  std::vector<Move> moves_;
  /// For each body index, the generation of its handle in `moves_`, or 0 if it has none.
  std::vector<std::uint32_t> listed_generations_;
};

}  // namespace orrery::detail::physics
