// Each child has a box in its own body frame. Two are tested in both frames, which is the separating axis
// test for their six face normals. Each side is first culled against the other as a whole, which usually
// leaves a few children.
#include "physics/contact/child_culling.hpp"

namespace orrery::detail::physics {
namespace {

/// A child with its bounding box in the frame of each body.
struct ChildBoxes {
  Box in_a;
  Box in_b;
  std::uint32_t index;
};

/// Appends to `children` those of `a` that the bounding sphere of `b` may reach, without `ChildBoxes::in_b`.
/// Returns a lower bound on the distance from that sphere to the others.
double find_children_near_sphere(const ColliderData& a, const ColliderData& b, const ChildMotion& motion,
                                 std::vector<ChildBoxes>& children) {
  const glm::dvec3 center = motion.position + motion.translation / 2.0;
  const double swept_radius = b.radius + glm::length(motion.translation) / 2;
  const double max_distance = swept_radius + motion.max_margin;
  const double min_omitted_distance2 = a.child_boxes.for_each_within(
      [&](const Box& box) { return box.get_squared_distance(center); }, max_distance * max_distance,
      [&](std::uint32_t index) { children.emplace_back(a.child_boxes[index], Box(), index); });
  return std::sqrt(min_omitted_distance2) - swept_radius;
}

/// Returns a lower bound on the distance between the bounding boxes of `a` and `b`, from the axes that
/// separate long bodies. The x axis is the long one.
double measure_side_separation(const ColliderData& a, const ColliderData& b, const ChildMotion& motion) {
  const glm::dvec3 offset = motion.position + motion.axes * b.box.get_center() - a.box.get_center();
  const auto measure_along = [&](const glm::dvec3& axis) {
    const double width = glm::dot(glm::abs(axis), a.box.max - a.box.min) +
                         glm::dot(glm::abs(axis * motion.axes), b.box.max - b.box.min);
    return (std::abs(glm::dot(axis, offset)) - width / 2) / std::sqrt(length2(axis) + 1e-300);
  };
  return std::max(measure_along({0, -motion.axes[0].z, motion.axes[0].y}),
                  measure_along({0, offset.y, offset.z}));
}

}  // namespace

double find_near_children(const ColliderData& a, const ColliderData& b, const ChildMotion& motion,
                          std::vector<SlotPair>& pairs) {
  pairs.clear();
  const double angle = glm::length(motion.rotation);
  // A child of b needs no contacts with anything that is farther away than this.
  const double max_separation = motion.max_margin + glm::length(motion.translation) + angle * b.radius;
  if (!b.is_convex) {
    if (const double separation = measure_side_separation(a, b, motion); separation > max_separation)
      return separation;
  }
  thread_local std::vector<ChildBoxes> children_a;
  children_a.clear();
  const double clearance = find_children_near_sphere(a, b, motion, children_a);
  if (children_a.empty()) return clearance;
  if (a.children.size() == 1 && b.children.size() == 1) {
    pairs.emplace_back(0, 0);
    return clearance;
  }

  const glm::dmat3 to_b = glm::transpose(motion.axes);
  ChildBoxes all_a{};
  for (ChildBoxes& child : children_a) {
    child.in_b = child.in_a.transformed(to_b, -(to_b * motion.position));
    all_a.in_a.extend(child.in_a);
    all_a.in_b.extend(child.in_b);
  }
  const auto test_separation = [&](const Box& box) {
    return box.overlaps(all_a.in_b, max_separation) ? 0.0 : 1.0;
  };
  b.child_boxes.for_each_within(test_separation, 0, [&](std::uint32_t index) {
    const DSphere& bounds = b.children[index].bounds;
    const glm::dvec3 translation =
        motion.translation + glm::cross(motion.rotation, motion.axes * bounds.center);
    const double margin = std::min(motion.min_margin + angle * bounds.radius, motion.max_margin);
    const Box in_b = b.child_boxes[index].swept(to_b * translation, margin);
    if (!in_b.overlaps(all_a.in_b)) return;
    const Box in_a =
        b.child_boxes[index].transformed(motion.axes, motion.position).swept(translation, margin);
    if (!in_a.overlaps(all_a.in_a)) return;
    for (const ChildBoxes& child : children_a) {
      if (in_a.overlaps(child.in_a) && in_b.overlaps(child.in_b)) pairs.emplace_back(child.index, index);
    }
  });
  return std::min(clearance, motion.min_margin);
}

}  // namespace orrery::detail::physics
