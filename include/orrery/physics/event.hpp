// Reports of contacts, sensor overlaps and broken joints.
#pragma once

#include <orrery/physics/joint.hpp>

namespace orrery {

/// A contact between two bodies, or an overlap between a sensor and a body.
struct Touch {
  /// The first body. In a sensor overlap, it is the sensor.
  Body a;
  /// The second body.
  Body b;
  /// A representative contact point in world space, in metres.
  glm::dvec3 point{0};
  /// The unit contact normal in world space, which points from `a` toward `b`.
  glm::dvec3 normal{0};
  /// The normal impulse accumulated over the last step, in N s. It is 0 for a sensor overlap.
  double impulse = 0;
};

/// Reports that a contact or a sensor overlap began or ended, or that a joint broke.
///
/// An end event sets only `a`, `b` and `kind`. Its handles are stale if their bodies have been removed.
struct Event : Touch {
  /// The state transitions that an event can report.
  enum class Kind : std::uint8_t {
    /// The contact between `a` and `b` applied its first impulse.
    contact_began,
    /// `a` and `b` separated, or their contact was removed.
    contact_ended,
    /// Body `b` began to overlap sensor `a`.
    sensor_entered,
    /// Body `b` stopped overlapping sensor `a`, or their overlap was removed.
    sensor_left,
    /// `joint` exceeded its `JointOptions::break_force` or `break_torque`, and was removed. `a` and `b` are
    /// its bodies, `point` is its anchor, and `impulse` along `normal` is what it applied to `b` in that
    /// step.
    joint_broke,
  };

  /// The transition that this event reports.
  Kind kind{};
  /// For `Kind::joint_broke`, the handle that the joint had. Otherwise it is a default-constructed handle.
  Joint joint{};
};

}  // namespace orrery
