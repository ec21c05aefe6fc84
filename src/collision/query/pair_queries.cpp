// The intersection and distance queries between two shapes.
#include <orrery/collision/pair_queries.hpp>

#include "collision/query/pair_frame.hpp"

namespace orrery {

using namespace detail;
using namespace detail::collision;

namespace {

/// Ends the traversal at the first pair of primitives within the margin, by making `limit` negative.
class IntersectionVisitor final : public PrimitivePairVisitor {
 public:
  explicit IntersectionVisitor(const PairFrame& frame) : frame_(frame) { limit = frame.margin; }

  void visit(std::uint32_t slot_a, std::uint32_t slot_b) override {
    if (is_within_limit(slot_a, slot_b)) limit = -infinity<double>;
  }

  [[nodiscard]] bool has_intersection() const { return limit < 0; }

 private:
  [[nodiscard]] bool is_within_limit(std::uint32_t slot_a, std::uint32_t slot_b) const {
    const auto& [shapes, transforms] = static_cast<const ShapePair&>(frame_);
    if (shapes[0]->kind == Shape::Kind::spheres && shapes[1]->kind == Shape::Kind::spheres) {
      const DSphere& a = shapes[0]->spheres[shapes[0]->primitive_index(slot_a)];
      const DSphere& b = shapes[1]->spheres[shapes[1]->primitive_index(slot_b)];
      const double max_distance = a.radius * transforms[0].scale + b.radius * transforms[1].scale + limit;
      return length2(transforms[1](b.center) - a.center * transforms[0].scale) <= max_distance * max_distance;
    }
    const Convex a = frame_.primitive(0, slot_a);
    const Convex b = frame_.primitive(1, slot_b);
    return compute_core_distance(a, b, limit + a.radius + b.radius).distance - a.radius - b.radius <= limit;
  }

  const PairFrame& frame_;
};

/// Finds the closest pair of primitives, and ends the traversal as soon as two intersect.
class DistanceVisitor final : public PrimitivePairVisitor {
 public:
  explicit DistanceVisitor(const PairFrame& frame) : frame_(frame) { limit = min_distance_; }

  void visit(std::uint32_t slot_a, std::uint32_t slot_b) override {
    const Convex a = frame_.primitive(0, slot_a);
    const Convex b = frame_.primitive(1, slot_b);
    const CoreDistance cores = compute_core_distance(a, b, min_distance_ + a.radius + b.radius);
    const double distance = cores.distance - a.radius - b.radius;
    if (distance > min_distance_) return;
    min_distance_ = distance;
    if (distance <= frame_.margin) {
      // The midpoint of the interval that is inside both primitives, on the line through the closest points.
      const glm::dvec3 common_point = cores.point_a + (std::max(-a.radius, cores.distance - b.radius) +
                                                       std::min(a.radius, cores.distance + b.radius)) /
                                                          2 * cores.normal;
      return set_intersection(common_point, slot_a, slot_b);
    }
    result = {distance, cores.point_a + a.radius * cores.normal, cores.point_b - b.radius * cores.normal,
              slot_a, slot_b};
    separating_axis = cores.normal;
    // Lowering the limit by slightly more than the traversal's rounding error prunes ties, such as all the
    // triangle pairs of two parallel faces.
    limit = std::max(distance - 4 * float_error_bound * (frame_.min_diameter + distance), frame_.margin);
  }

  /// Records that `point` is in both shapes, and ends the traversal.
  void set_intersection(const glm::dvec3& point, std::uint32_t slot_a, std::uint32_t slot_b) {
    result = {0, point, point, slot_a, slot_b};
    limit = min_distance_ = -infinity<double>;
  }

  /// The closest pair so far, in the pair frame. Its `piece_a` and `piece_b` are BVH slots.
  Separation result{infinity<double>};

 private:
  const PairFrame& frame_;
  double min_distance_ = infinity<double>;
};

}  // namespace

bool intersects(const Shape& a, const Transform& transform_a, const Shape& b, const Transform& transform_b,
                double margin) {
  const PairFrame frame({a, transform_a}, {b, transform_b}, margin);
  if (frame.are_bounds_disjoint()) return false;
  IntersectionVisitor visitor(frame);
  traverse_pairs(frame, visitor);
  return visitor.has_intersection() ||
         frame.any_contained_component([](int, std::uint32_t, const glm::dvec3&) { return true; });
}

Separation distance(const Shape& a, const Transform& transform_a, const Shape& b,
                    const Transform& transform_b) {
  const PairFrame frame({a, transform_a}, {b, transform_b}, 0);
  DistanceVisitor visitor(frame);
  const bool is_contained =
      !frame.are_bounds_disjoint() &&
      frame.any_contained_component([&](int side, std::uint32_t slot, const glm::dvec3& point) {
        const std::uint32_t triangle_slot = frame.find_nearest_triangle(1 - side, point);
        visitor.set_intersection(point, side == 0 ? slot : triangle_slot, side == 0 ? triangle_slot : slot);
        return true;
      });
  if (!is_contained) traverse_pairs(frame, visitor);
  const Separation& local = visitor.result;
  Separation result{local.distance * frame.to_world.scale, frame.to_world(local.on_a),
                    frame.to_world(local.on_b), frame.shapes[0]->primitive_index(local.piece_a),
                    frame.shapes[1]->primitive_index(local.piece_b)};
  if (frame.is_swapped) {
    std::swap(result.on_a, result.on_b);
    std::swap(result.piece_a, result.piece_b);
  }
  return result;
}

}  // namespace orrery
