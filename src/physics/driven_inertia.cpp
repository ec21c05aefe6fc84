#include "physics/driven_inertia.hpp"

namespace orrery::detail::physics {
namespace {

/// The dynamic bodies that joints connect to one side of a joint.
struct Subassembly {
  /// The search stops at this many bodies, which bounds its cost.
  static constexpr std::size_t max_size = 32;

  Subassembly(const BodyStore& bodies, const JointStore& joints, std::uint32_t joint, int side) {
    const auto add = [&](std::uint32_t body) {
      if (!bodies.states[body].is_dynamic()) {
        is_anchored = true;
      } else if (size < max_size && !std::ranges::contains(get_members(), body)) {
        members[size++] = body;
      }
    };
    add(joints.records[joint].bodies[side]);
    for (std::size_t next = 0; next < size && size < max_size; ++next) {
      for (const std::uint32_t other : joints.get_joints(members[next])) {
        if (other != joint) std::ranges::for_each(joints.records[other].bodies, add);
      }
    }
  }

  [[nodiscard]] std::span<const std::uint32_t> get_members() const { return {members.data(), size}; }

  std::array<std::uint32_t, max_size> members{};
  std::size_t size = 0;
  /// Whether a joint attaches it to a static or kinematic body.
  bool is_anchored = false;
};

}  // namespace

double compute_driven_inertia(const BodyStore& bodies, const JointStore& joints, std::uint32_t joint,
                              const JointGeometry& geometry) {
  const JointRecord& record = joints.records[joint];
  const int dynamic_side = bodies.states[record.bodies[1]].is_dynamic() ? 1 : 0;
  const glm::dvec3 anchor = bodies.states[record.bodies[dynamic_side]].position + geometry.arms[dynamic_side];
  const glm::dvec3 axis = geometry.frames[0] * glm::dvec3(0, 0, 1);
  const auto compute_inertia = [&](const Subassembly& subassembly) {
    double inertia = 0;
    for (const std::uint32_t body : subassembly.get_members()) {
      const double mass = 1 / double{bodies.states[body].inverse_mass};
      const BodyRecord& member = bodies.records[body];
      inertia += record.options.type == JointType::hinge
                     ? mass * length2(glm::cross(bodies.states[body].position - anchor, axis)) +
                           length2(glm::dvec3(member.sqrt_inertia) * (glm::conjugate(member.rotation) * axis))
                     : mass;
    }
    return inertia;
  };
  const Subassembly first(bodies, joints, joint, 0);
  const Subassembly second(bodies, joints, joint, 1);
  if (first.is_anchored != second.is_anchored) return compute_inertia(first.is_anchored ? second : first);
  // Between two free sides the lighter one moves, and in a closed linkage both do.
  return first.is_anchored ? compute_inertia(first) + compute_inertia(second)
                           : std::min(compute_inertia(first), compute_inertia(second));
}

}  // namespace orrery::detail::physics
