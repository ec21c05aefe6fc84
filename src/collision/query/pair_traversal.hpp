#pragma once

#include "collision/shape/shape_data.hpp"

namespace orrery::detail::collision {

/// Two shapes in their pair frame. That frame has the origin and the axes of the shape on side 0, and is
/// scaled so that all coordinates of both shapes are at most about 1.
struct ShapePair {
  /// Indexed by side. If either shape has a BVH, the one on side 0 does.
  std::array<const ShapeData*, 2> shapes;
  /// From each shape's normalised coordinates to the pair frame.
  std::array<Similarity, 2> transforms;

  /// The primitive in `slot` of the shape on `side`, in the pair frame.
  [[nodiscard]] Convex primitive(int side, std::uint32_t slot) const {
    return shapes[side]->primitive(slot).transformed(transforms[side]);
  }
};

/// Receives the candidate pairs of primitives that `traverse_pairs` finds.
class PrimitivePairVisitor {
 public:
  /// The distance beyond which pairs may be pruned. `visit` may lower it; minus infinity ends the traversal.
  double limit = 0;
  /// An optional hint for pruning: a unit vector from side 0 toward side 1, along which most pairs are
  /// separated by more than `limit`.
  std::optional<glm::vec3> separating_axis;

  /// Receives a BVH slot from each side. The slot of a shape without a BVH is 0.
  virtual void visit(std::uint32_t slot_a, std::uint32_t slot_b) = 0;

 protected:
  ~PrimitivePairVisitor() = default;
};

/// Visits every pair of primitives within `visitor.limit`, and possibly others, in approximately ascending
/// order of distance.
void traverse_pairs(const ShapePair& pair, PrimitivePairVisitor& visitor);

}  // namespace orrery::detail::collision
