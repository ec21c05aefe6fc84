// The mesh queries that fitting and checking a cover need: closest point, containment and surface sampling.
#pragma once

#include "collision/query/traversal.hpp"
#include "cover/fast_winding_number.hpp"
#include "cover/sliver_fragments.hpp"
#include "cover/solids/solids.hpp"

namespace orrery::detail::cover {

using namespace collision;

/// The mesh being covered. Queries use the normalised coordinates of its ShapeData, which are in [-1, 1]. The
/// rest of this layer uses the same coordinates unless a comment says otherwise.
class CoverMesh {
 public:
  struct ClosestPoint {
    glm::dvec3 position;
    double distance;
    /// The BVH slot of the triangle that contains `position`, or `no_index` for a hole cap.
    std::uint32_t slot;
  };

  struct SurfaceSample {
    glm::dvec3 position;
    /// A unit normal, which may face inward or outward; zero on a degenerate triangle.
    glm::dvec3 normal;
  };

  enum class Containment : std::uint8_t { inside, outside, ambiguous };

  /// `interior` and `cavities` select the triangles that define the winding number, as in `find_solids`. The
  /// inner sides of double-sided solids are never among them.
  explicit CoverMesh(const TriangleView& triangles, Interior interior = Interior::winding,
                     Cavities cavities = Cavities::filled);

  /// Makes triangles over the holes of the solids part of the surface for `find_closest_point`, and returns
  /// their vertices, three to a triangle.
  std::vector<glm::vec3> cap_holes();

  [[nodiscard]] const ShapeData& data() const { return *transformed_shape_.data; }
  /// The triangles that define the winding number.
  [[nodiscard]] const ShapeData& winding_data() const { return solids_ ? *solids_ : data(); }
  /// `Solids::part_indices` for the input triangles and then the caps. Empty if there are double-sided
  /// solids.
  [[nodiscard]] std::span<const std::uint32_t> part_indices() const { return part_indices_; }
  /// The transform from normalised coordinates to those of the input triangles.
  [[nodiscard]] const Similarity& to_world() const { return transformed_shape_.to_world; }
  /// Whether the mesh has no holes or flipped faces.
  [[nodiscard]] bool is_closed() const { return boundary_edge_blocks().empty(); }
  /// Whether many slivers cross in unrelated directions, which makes `contains` slow.
  [[nodiscard]] bool has_crossing_slivers() const { return fragments_.has_value(); }
  [[nodiscard]] double area() const { return cumulative_areas_.back(); }

  /// Returns a copy of the triangles in input order, with welded vertices.
  [[nodiscard]] IndexedTriangles extract_triangles() const;

  /// Returns the closest point to `point` on any triangle. `distance_hint` is an expected upper bound on the
  /// distance, which prunes the search; a hint that is too low only costs time.
  [[nodiscard]] ClosestPoint find_closest_point(const glm::dvec3& point,
                                                double distance_hint = infinity<double>) const;

  /// Whether a triangle is within `distance` of `point`.
  [[nodiscard]] bool is_near_surface(const glm::dvec3& point, double distance) const {
    return find_nearest_slot(data().bvh, point, static_cast<float>(distance)) != no_index;
  }

  /// Whether `point` is in the bounding box and has a winding number of magnitude 0.5 or more. Without the
  /// box, many coincident open surfaces would make distant points inside.
  [[nodiscard]] bool contains(const glm::dvec3& point) const {
    if (!fast_winding_number_) return is_inside_solid(winding_data(), point);
    return is_in_bounding_box(data(), point) && std::abs(fast_winding_number_->evaluate(point)) >= 0.5;
  }

  /// Returns whether all points within `radius` of `center` are inside the mesh, or all are outside.
  /// `clearance` is the distance from `center` to the closest triangle, and must exceed `radius`.
  [[nodiscard]] Containment classify_sphere(const glm::dvec3& center, double radius, double clearance) const;

  /// Returns sample `index` of `count` surface samples that are stratified by area. Each `jitter` in [0, 1)
  /// selects a different set.
  [[nodiscard]] SurfaceSample sample_surface(std::size_t index, std::size_t count, double jitter) const;

  /// Returns point `index` of a low-discrepancy sequence in the bounding box.
  [[nodiscard]] glm::dvec3 sample_bounding_box(std::size_t index) const;

 private:
  /// Makes `solids` define the winding number.
  void set_solids(const Solids& solids);
  /// Sets `fast_winding_number_` for the current `winding_data()`.
  void select_winding_method();
  /// The start and end points of the boundary edges, eight edges to a block.
  [[nodiscard]] std::span<const std::array<Vec3x8, 2>> boundary_edge_blocks() const;
  [[nodiscard]] double get_winding_number(const glm::dvec3& point) const;

  Shape shape_;
  TransformedShape transformed_shape_;
  /// Set only if the mesh has so many crossing slivers that queries on its own BVH are slow.
  std::optional<SliverFragments> fragments_;
  /// `winding_data()`, if it differs from `data()`. It supports only winding numbers and moments.
  std::optional<ShapeData> solids_;
  /// The vertices of the caps in `solids_`, three to a triangle.
  std::vector<glm::vec3> solid_caps_;
  std::vector<std::uint32_t> part_indices_;
  /// Set only if the mesh has so many boundary edges that exact winding numbers are slow.
  std::optional<FastWindingNumber> fast_winding_number_;
  /// The triangles that `cap_holes` added.
  std::optional<PrimitiveBvh> hole_caps_;
  /// The inclusive prefix sums of the triangle areas, indexed by BVH slot.
  std::vector<double> cumulative_areas_;
};

/// Returns point `index` of the low-discrepancy sequence R3 in the unit cube: Roberts, "The unreasonable
/// effectiveness of quasirandom sequences", 2018.
inline glm::dvec3 sample_unit_cube(std::size_t index) {
  return glm::fract(0.5 + static_cast<double>(index) *
                              glm::dvec3(0.8191725133961645, 0.6710436067037893, 0.5497004779019703));
}

/// Maps (`u`, `v`) in the unit square to the surface of the unit sphere, with uniform density.
inline glm::dvec3 sample_unit_sphere(double u, double v) {
  const double z = 2 * u - 1;
  const double ring_radius = std::sqrt(1 - z * z);
  const double azimuth = glm::two_pi<double>() * v;
  return {ring_radius * std::cos(azimuth), ring_radius * std::sin(azimuth), z};
}

}  // namespace orrery::detail::cover
