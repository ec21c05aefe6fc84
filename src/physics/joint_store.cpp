#include "physics/joint_store.hpp"

#include "core/grow_only.hpp"

#include <numbers>

namespace orrery::detail::physics {
namespace {

bool is_breakable(const JointRecord& joint) {
  return std::min(joint.options.break_force, joint.options.break_torque) < infinity<double>;
}

}  // namespace

JointKind JointRecord::get_kind() const {
  switch (options.type) {
    case JointType::hinge: return JointKind::hinge;
    case JointType::distance: return JointKind::distance;
    case JointType::fixed: return JointKind::fixed;
    case JointType::prismatic: return JointKind::prismatic;
    case JointType::ball: break;
  }
  const bool is_driven =
      options.swing_limit || options.twist_limits || is_damped() || options.spring.stiffness > 0;
  return is_driven ? JointKind::driven_ball : JointKind::ball;
}

JointGeometry::JointGeometry(const JointRecord& joint, const std::array<BodyPose, 2>& poses)
    : arms{poses[0].rotation * joint.anchors[0], poses[1].rotation * joint.anchors[1]},
      frames{poses[0].rotation * joint.frames[0], poses[1].rotation * joint.frames[1]},
      offset(poses[1].position - poses[0].position + arms[1] - arms[0]) {
  if (joint.options.type == JointType::distance) {
    position = glm::length(offset);
  } else if (joint.options.type == JointType::prismatic) {
    position = glm::dot(offset, frames[0] * glm::dvec3(0, 0, 1));
  } else if (joint.options.type == JointType::hinge) {
    const glm::dquat relative = glm::conjugate(frames[0]) * frames[1];
    const double angle = 2 * std::atan2(relative.z, relative.w);
    constexpr double turn = 2 * std::numbers::pi;
    position = angle + turn * std::rint((joint.position - angle) / turn);
  }
}

Joint JointStore::add(const JointRecord& record) {
  const Joint handle = slots.allocate(records, summaries, mean_loads);
  mean_loads[handle.index] = {};
  records[handle.index] = record;
  update_summary(handle.index);
  breakable_count_ += is_breakable(record) ? 1 : 0;
  for (const int side : {0, 1}) {
    const std::uint32_t body = record.bodies[side];
    if (body == world_body) continue;
    grow_to_size(joints_by_body_, body + 1);
    records[handle.index].list_indices[side] = static_cast<std::uint32_t>(joints_by_body_[body].size());
    joints_by_body_[body].push_back(handle.index);
  }
  return handle;
}

void JointStore::update_summary(std::uint32_t joint) {
  const JointRecord& record = records[joint];
  summaries[joint] = {record.bodies, static_cast<float>(std::max(record.get_span(), record.min_radius)),
                      record.get_kind(), record.is_damped()};
}

void JointStore::remove(std::uint32_t joint) {
  for (const int side : {0, 1}) {
    const std::uint32_t body = records[joint].bodies[side];
    if (body == world_body) continue;
    // Swap-remove the joint from the body's list, and update the back reference of the joint that moves.
    std::vector<std::uint32_t>& list = joints_by_body_[body];
    const std::uint32_t list_index = records[joint].list_indices[side];
    ORRERY_ASSERT(list_index < list.size() && list[list_index] == joint);
    list[list_index] = list.back();
    JointRecord& moved = records[list.back()];
    moved.list_indices[moved.bodies[1] == body ? 1 : 0] = list_index;
    list.pop_back();
  }
  breakable_count_ -= is_breakable(records[joint]) ? 1 : 0;
  slots.release(joint);
}

bool JointStore::disables_collision(std::uint32_t a, std::uint32_t b) const {
  const std::span<const std::uint32_t> shorter_list =
      get_joints(get_joints(a).size() < get_joints(b).size() ? a : b);
  return std::ranges::any_of(shorter_list, [&](std::uint32_t index) {
    const JointRecord& joint = records[index];
    return !joint.options.collide && std::minmax(joint.bodies[0], joint.bodies[1]) == std::minmax(a, b);
  });
}

}  // namespace orrery::detail::physics
