// Bounds the relative motion of two parts over a box in joint space.
//
// Take one frame on the path between the parts as the reference, and move the joints from the box's centre
// one at a time, starting at the reference. When a joint moves, all those between it and the part are still
// at the centre, so a point of the part travels at most the joint's half range times its distance from the
// axis there.
#pragma once

#include "robot/checker/part.hpp"

namespace orrery::detail::robot {

/// Returns an upper bound on how much the distance between `a` and `b` can differ from its value at `frames`,
/// if each variable i differs by at most `half_widths[i]`. If `contributions` is not null, each variable's
/// term of the bound is added to its element.
double compute_motion_bound(const KinematicTree& tree, const Transform* frames, const Part& a, const Part& b,
                            const double* half_widths, double* contributions = nullptr);

/// Replaces `path` with the indices of the joints between `frame_a` and `frame_b`, in order from `frame_a`.
void find_joint_path(const KinematicTree& tree, std::uint32_t frame_a, std::uint32_t frame_b,
                     std::vector<std::uint32_t>& path);

}  // namespace orrery::detail::robot
