// Contacts between a box or a hull and a smooth part of a mesh, such as terrain, eight triangles at a time.
//
// Such a surface has no edge that could block the polytope from the side, so it needs no closest points. The
// height of the polytope above a triangle is piecewise linear, and has its minima at three kinds of points: a
// vertex of the polytope, one of its edges above a ridge of the mesh, and one of its faces above a vertex of
// the mesh.
#pragma once

#include "collision/shape/shape_data.hpp"

namespace orrery::detail::physics {

using namespace collision;

/// A shape's centre may have crossed a triangle if the cosine between the triangle's normal toward that
/// centre and the previous contact normal is below this.
inline constexpr double reversed_normal_cosine = -0.7;

/// A box or a hull near a mesh, in the frame and the units of a ContactQuery.
struct SmoothQuery {
  const TransformedShape& mesh;
  /// The BVH slots of every triangle within `margin` of the path of `polytope`.
  std::span<const std::uint32_t> slots;
  const Convex& polytope;
  /// The predicted translation of `polytope`.
  glm::dvec3 translation;
  /// The largest separation that a contact may have after `translation`.
  double margin;
  /// A deeper point may be behind the surface without having crossed it.
  double max_depth;
  /// The direction in which the mesh last pushed `polytope`, or zero.
  glm::dvec3 previous_normal;
};

/// Appends the contacts of `query` to `contacts`, with normals that point away from the mesh. Returns false,
/// and appends none, if the general method is needed: for other shapes, near a crease or a boundary, at a
/// deep penetration, or if `polytope` moves along the surface by more than `margin`.
bool append_smooth_contacts(const SmoothQuery& query, std::vector<Contact>& contacts);

}  // namespace orrery::detail::physics
