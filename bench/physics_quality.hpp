// Measures the quality of a simulation from its bodies' poses alone, with the same code for every engine.
#pragma once

#include "peers/physics_peers.hpp"

namespace orrery::bench {

/// Measures the current state of any backend that simulates one scene. Lengths are in metres. Each function
/// throws Error if it queries a shape at a pose that is not finite.
class QualityMeter {
 public:
  /// `scene` must outlive this object.
  explicit QualityMeter(const test::PhysicsScene& scene);

  /// Returns, for each dynamic body, the depth of its deepest overlap with a body that it collides with, or 0
  /// if there is none. Every engine thus has the same number of values, however many contacts it has.
  [[nodiscard]] std::vector<double> measure_penetrations(const PhysicsBackend& backend) const;

  /// Returns the largest distance between the two anchors of a joint, or 0 if there are no joints.
  [[nodiscard]] double measure_joint_separation(const PhysicsBackend& backend) const;

  /// Returns the number of dynamic bodies whose centre of mass is not above a static or kinematic body, or is
  /// inside one. It omits bodies that collide with nothing.
  [[nodiscard]] int count_lost_bodies(const PhysicsBackend& backend) const;

 private:
  struct Snapshot;

  [[nodiscard]] Snapshot take_snapshot(const PhysicsBackend& backend) const;

  const test::PhysicsScene& scene_;
  std::vector<Collider> colliders_;
  /// The body indices of each joint, the smaller one first, in ascending order.
  std::vector<std::pair<std::size_t, std::size_t>> joined_pairs_;
};

}  // namespace orrery::bench
