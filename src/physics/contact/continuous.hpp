// Continuous collision detection after an interval. Predicted contacts stop a body that moves as predicted.
// One that the solver deflects, or whose interval is longer than its contacts allow, is swept along its
// actual path.
#pragma once

#include "physics/contact/pair_manager.hpp"

namespace orrery::detail::physics {

/// The motion of a body that has moved by a large part of its thickness in one interval.
struct FastMotion {
  std::uint32_t body;
  /// Whether the contacts that were predicted cover the motion.
  bool is_predicted;
  BodyPose start_pose;
  double duration;
};

/// Moves the body of `motion` back to its first time of impact with a body that is much slower. It keeps its
/// velocity, so the next interval resolves the impact. A body that `has_joints` is not moved for a small
/// overrun.
void clamp_to_time_of_impact(BodyStore& bodies, const PairManager& pairs, const FastMotion& motion,
                             bool has_joints);

/// Queues a `sensor_entered` event for each overlap that began during `motion`, between its body and a sensor
/// or, if its body is a sensor, another body. The narrow phase reports the end of the overlap.
void detect_sensor_crossings(const BodyStore& bodies, PairManager& pairs, const FastMotion& motion,
                             EventQueue& events);

}  // namespace orrery::detail::physics
