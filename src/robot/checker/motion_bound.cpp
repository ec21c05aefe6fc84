#include "robot/checker/motion_bound.hpp"

#include "core/grow_only.hpp"
#include "geometry/numeric.hpp"

namespace orrery::detail::robot {
namespace {

/// Returns an upper bound on the speed of the points of `part` for a unit velocity of joint `joint_index`.
double compute_lever_arm(const KinematicTree& tree, const Transform* frames, std::uint32_t joint_index,
                         const Part& part) {
  const ScalarJoint& joint = tree.joints[joint_index];
  if (!joint.is_rotation) return 1;
  const Transform& joint_frame = frames[joint_index + 1];
  const glm::dvec3 axis = joint_frame.rotation * joint.axis;
  const glm::dvec3 center_moment = glm::cross(axis, part.get_bounds(frames).center - joint_frame.position);
  const double center_distance = glm::length(center_moment);
  const double bounds_arm = center_distance + part.bounds.radius;
  // The cover improves on the bounding sphere much only for an axis that is near the part.
  if (center_distance > part.bounds.radius) return bounds_arm;
  const glm::dquat to_part = glm::conjugate(frames[part.frame].rotation);
  const glm::dvec3 local_axis = to_part * axis;
  const glm::dvec3 local_moment = to_part * center_moment;
  double cover_arm = 0;
  for (const FilterSphere& sphere : part.spheres) {
    const glm::dvec3 moment = local_moment + glm::cross(local_axis, glm::dvec3(sphere.center));
    cover_arm = std::max(cover_arm, glm::length(moment) + sphere.radius);
  }
  return std::min(bounds_arm, cover_arm + 0x1p-20 * part.bounds.radius);
}

}  // namespace

void find_joint_path(const KinematicTree& tree, std::uint32_t frame_a, std::uint32_t frame_b,
                     std::vector<std::uint32_t>& path) {
  path.clear();
  // A parent precedes its children, so the later frame is never the common ancestor.
  std::ptrdiff_t count_a = 0;
  while (frame_a != frame_b) {
    std::uint32_t& frame = frame_a > frame_b ? frame_a : frame_b;
    path.insert(path.begin() + count_a, frame - 1);
    if (frame_a > frame_b) ++count_a;
    frame = tree.joints[frame - 1].parent_frame;
  }
}

double compute_motion_bound(const KinematicTree& tree, const Transform* frames, const Part& a, const Part& b,
                            const double* half_widths, double* contributions) {
  thread_local std::vector<std::uint32_t> path;
  // For each joint of the path, how far it moves a and b.
  thread_local std::vector<glm::dvec2> motions;
  find_joint_path(tree, a.frame, b.frame, path);
  grow_to_size(motions, path.size());
  // The joints before `split` are measured on a, and the others on b.
  std::size_t split = 0;
  double gain = 0;
  double max_gain = 0;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const ScalarJoint& joint = tree.joints[path[i]];
    motions[i] =
        std::abs(joint.multiplier) * half_widths[joint.variable] *
        glm::dvec2(compute_lever_arm(tree, frames, path[i], a), compute_lever_arm(tree, frames, path[i], b));
    gain += motions[i].y - motions[i].x;
    if (gain > max_gain) {
      max_gain = gain;
      split = i + 1;
    }
  }
  double bound = 0;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const double motion = i < split ? motions[i].x : motions[i].y;
    bound += motion;
    if (contributions != nullptr) contributions[tree.joints[path[i]].variable] += motion;
  }
  return bound;
}

}  // namespace orrery::detail::robot
