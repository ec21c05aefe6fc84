// The immutable data that copies of a Shape share. It is in normalised coordinates: the user's coordinates,
// translated and scaled to fit in [-1, 1].
#pragma once

#include "collision/bvh/primitive_bvh.hpp"
#include "collision/convex/convex.hpp"
#include "collision/shape/creases.hpp"

#include <mutex>
#include <optional>

namespace orrery::detail::collision {

/// The data that containment tests need in addition to the BVH of a mesh.
struct SolidInterior {
  /// The start and end points of `Topology::boundary_edges`, eight edges to an element. Padding lanes contain
  /// zero-length edges.
  std::vector<std::array<Vec3x8, 2>> boundary_edges;
};

struct ShapeData {
  Shape::Kind kind{};
  /// The minimal bounding sphere.
  DSphere bounds;
  /// An upper bound on the distance from the origin to any point of the shape.
  double max_radius = 0;
  /// A bounding box, which is axis-aligned except for a capsule.
  OrientedBox box;

  /// The only primitive of a sphere, a capsule, a box, a cylinder or a hull.
  Convex convex;
  /// The polytope to which `convex.hull` points.
  std::optional<Hull> hull;

  /// The primitives of a mesh or a sphere set.
  PrimitiveBvh bvh;
  /// A sphere set in double precision, by input index. The float copies in `bvh` only select candidates.
  std::vector<DSphere> spheres;
  /// The argument of `Shape::mesh`.
  Interior interior = Interior::hollow;
  /// Set for a mesh in which at least one triangle bounds a solid.
  std::optional<SolidInterior> solid;
  /// A BVH over the seeds: one vertex of each connected component, or the centre of each sphere. A component
  /// that does not intersect the surface of a solid is inside it exactly if its seed is.
  std::vector<BvhNode> seed_nodes;
  /// The leaves of `seed_nodes`, which contain the slot in `bvh` of each seed's primitive.
  std::vector<LeafIds> seed_slots;
  /// The cache of `get_creases`.
  mutable std::vector<TriangleCreases> creases;
  mutable std::once_flag creases_flag;

  /// Whether the shape is a sphere set or a mesh.
  [[nodiscard]] bool has_bvh() const { return kind == Shape::Kind::spheres || kind == Shape::Kind::mesh; }
  [[nodiscard]] bool has_one_component() const {
    return seed_slots.size() == 1 && seed_slots[0][1] == no_index;
  }
  /// The input index of the triangle or sphere in `slot`, or 0 for a shape without a BVH.
  [[nodiscard]] std::uint32_t primitive_index(std::uint32_t slot) const {
    return has_bvh() ? bvh.primitive_index(slot) : 0;
  }

  /// The primitive in `slot`. A shape without a BVH ignores `slot`.
  [[nodiscard]] Convex primitive(std::uint32_t slot) const {
    if (kind == Shape::Kind::mesh) return {Convex::Core::triangle, 0, bvh.vertices(slot)};
    if (kind != Shape::Kind::spheres) return convex;
    const DSphere& sphere = spheres[bvh.primitive_index(slot)];
    return Convex::sphere(sphere.center, sphere.radius);
  }
};

}  // namespace orrery::detail::collision
