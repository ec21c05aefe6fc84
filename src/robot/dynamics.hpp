// The parts of a URDF that only a simulator needs. `read_robot` neither parses nor validates them.
#pragma once

#include <orrery/robot/robot.hpp>

#include <optional>

namespace orrery::detail::robot {

/// The mass distribution of a link, in the link's frame.
struct Inertial {
  /// In kg.
  double mass = 0;
  /// The centre of mass, in metres.
  glm::dvec3 center{0};
  /// The inertia tensor about `center`, in kg m^2.
  glm::dmat3 inertia{0};
};

/// A collision shape that is not a mesh. A cylinder or a capsule is along z.
struct PrimitiveShape {
  enum class Type : std::uint8_t { sphere, box, cylinder, capsule };

  Type type;
  /// The transform from the shape's frame to the link's.
  glm::dmat4 origin;
  /// The half extents of a box, or (radius, half length, 0), in metres.
  glm::dvec3 half_size;
};

struct LinkDynamics {
  std::optional<Inertial> inertial;
  /// The link's collision shapes if they are its geometry in `Robot` and none is a mesh; otherwise empty.
  std::vector<PrimitiveShape> primitives;
};

struct JointDynamics {
  double damping = 0;
  double friction = 0;
};

struct RobotDynamics {
  /// One for each of `Robot::links`.
  std::vector<LinkDynamics> links;
  /// One for each of `Robot::joints`.
  std::vector<JointDynamics> joints;
};

/// Parses `robot.urdf` again. Throws Error with the line number if an inertial or a joint is malformed, and
/// if a link or a joint of `robot` is not in the text.
RobotDynamics read_dynamics(const Robot& robot);

}  // namespace orrery::detail::robot
