#pragma once

#include "collision/convex/support_set.hpp"
#include "cover/decomposition/primitives.hpp"

namespace orrery::detail::cover {

/// A convex polytope in which three edges meet at every vertex, as they do in an intersection of half-spaces
/// in general position. Where more planes meet, several vertices coincide.
class SimplePolytope {
 public:
  struct Vertex {
    glm::dvec3 position;
    /// The far end of each edge, as `3 * vertex + slot`. The edges have the same rotational order at every
    /// vertex. The slot distinguishes parallel edges, which rounding can create.
    std::array<std::uint32_t, 3> twins;
    /// For the caller's use. `clip` keeps it, and sets it to NaN in each vertex that it creates.
    double value = std::numeric_limits<double>::quiet_NaN();
  };

  explicit SimplePolytope(const Box& box);

  /// Intersects the polytope with `half_space`. The result may be empty. A vertex that is outside by no more
  /// than `tolerance` stays.
  void clip(const HalfSpace& half_space, double tolerance = 0);

  std::vector<Vertex> vertices;
};

}  // namespace orrery::detail::cover
