#include "physics/teleporter.hpp"

#include "physics/rotation.hpp"

namespace orrery::detail::physics {
namespace {

/// Whether moving the body on `side` of `joint` from `start_pose` has violated the joint by more than a load
/// would.
bool is_pulled_apart(const JointRecord& joint, int side, const BodyPose& start_pose,
                     const BodyStore& bodies) {
  constexpr double tolerance = 0.01;  // In radians.
  std::array poses{bodies.get_body_pose(joint.bodies[0]), bodies.get_body_pose(joint.bodies[1])};
  const JointGeometry geometry(joint, poses);
  poses[side] = start_pose;
  const JointGeometry start(joint, poses);
  const JointOptions& options = joint.options;
  const bool is_linear = options.type == JointType::distance || options.type == JointType::prismatic;
  const double length_tolerance = 1e-4 * joint.get_size() + (is_linear ? 0 : 3 * glm::length(start.offset));
  const auto is_outside = [](double position, const std::optional<glm::dvec2>& limits, double margin) {
    return limits && (position < limits->x - margin || position > limits->y + margin);
  };
  if (is_linear && std::abs(geometry.position - start.position) > length_tolerance) {
    // A spring or a motor holds the coordinate too.
    if (options.spring.stiffness > 0 || options.motor.target ||
        is_outside(geometry.position, options.limits, 0))
      return true;
  }
  if (options.type == JointType::distance) return false;

  const glm::dquat relative = glm::conjugate(geometry.frames[0]) * geometry.frames[1];
  const double angle = glm::length(to_rotation_vector(relative));
  if (options.type == JointType::prismatic) {
    const glm::dvec3 change =
        glm::conjugate(geometry.frames[0]) * geometry.offset - glm::conjugate(start.frames[0]) * start.offset;
    return std::hypot(change.x, change.y) > length_tolerance || angle > tolerance;
  }
  if (glm::length(geometry.offset) > length_tolerance) return true;
  if (options.type == JointType::fixed) return angle > tolerance;
  const double swing = 2 * std::atan2(std::hypot(relative.x, relative.y), std::hypot(relative.z, relative.w));
  if (options.type == JointType::hinge)
    return swing > tolerance || is_outside(geometry.position, options.limits, tolerance);
  const double twist = 2 * std::atan2(std::copysign(1.0, relative.w) * relative.z, std::abs(relative.w));
  return swing > options.swing_limit.value_or(infinity<double>) + tolerance ||
         is_outside(twist, options.twist_limits, tolerance);
}

}  // namespace

void Teleporter::teleport(std::uint32_t body, const BodyPose& pose) {
  BodyStore& bodies = simulation_.bodies;
  PairManager& pairs = simulation_.pairs;
  const Body handle = bodies.get_handle(body);
  if (!simulation_.joints.get_joints(body).empty()) {
    grow_to_size(listed_generations_, bodies.states.size());
    if (std::exchange(listed_generations_[body], handle.generation) != handle.generation)
      moves_.push_back({handle, bodies.get_body_pose(body)});
  }
  simulation_.islands.wake_with_neighbors(body);
  if (bodies.states[body].type == BodyType::fixed) {
    pairs.reset_overlaps(body);
    // The other moved bodies are reported from the awake list, which a static body is never in.
    simulation_.events.mark_moved(handle);
  }
  bodies.teleport(body, pose);
  static_cast<void>(pairs.fit_bounds(body));
  pairs.mark_bounds_changed(body);
}

void Teleporter::carry_joined_bodies() {
  const BodyStore& bodies = simulation_.bodies;
  // A breadth-first search, with `moves_` as its queue.
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the vector
  for (std::size_t next = 0; next < moves_.size(); ++next) {
    const auto [handle, start_pose] = moves_[next];
    if (!bodies.slots.contains(handle)) continue;
    const BodyPose end_pose = bodies.get_body_pose(handle.index);
    const glm::dquat rotation = end_pose.rotation * glm::conjugate(start_pose.rotation);
    for (const std::uint32_t index : simulation_.joints.get_joints(handle.index)) {
      const JointRecord& joint = simulation_.joints.records[index];
      const int side = joint.bodies[0] == handle.index ? 0 : 1;
      const std::uint32_t other = joint.bodies[1 - side];
      grow_to_size(listed_generations_, other + 1);
      if (!bodies.states[other].is_dynamic() ||
          listed_generations_[other] == bodies.get_handle(other).generation ||
          !is_pulled_apart(joint, side, start_pose, bodies))
        continue;
      const BodyPose pose = bodies.get_body_pose(other);
      teleport(other, {end_pose.position + rotation * (pose.position - start_pose.position),
                       rotation * pose.rotation});
    }
  }
  for (const Move& move : moves_) listed_generations_[move.body.index] = 0;
  moves_.clear();
}

}  // namespace orrery::detail::physics
