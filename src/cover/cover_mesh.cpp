#include "cover/cover_mesh.hpp"

#include "core/assert.hpp"
#include "cover/double_sided.hpp"
#include "cover/hole_caps.hpp"
#include "geometry/weld.hpp"

#include <numbers>
#include <ranges>

namespace orrery::detail::cover {
namespace {

/// Above this many boundary edges, winding numbers are approximated.
constexpr std::size_t max_edges_for_exact_winding = 1500;
/// Above this many boundary edges, the Biot-Savart bound on the winding number's gradient is too loose.
constexpr std::size_t max_edges_for_gradient_bound = 256;
/// The assumed maximum error of `FastWindingNumber`.
constexpr double fast_winding_error = 0.03;

/// Classifies a region whose winding numbers are all within `max_change` of `winding_number`.
CoverMesh::Containment classify_winding_number(double winding_number, double max_change) {
  using enum CoverMesh::Containment;
  if (std::abs(winding_number) - max_change >= 0.5) return inside;
  return std::abs(winding_number) + max_change < 0.5 ? outside : ambiguous;
}

}  // namespace

CoverMesh::CoverMesh(const TriangleView& triangles, Interior interior, Cavities cavities)
    : shape_(Shape::mesh(triangles, Interior::winding)),
      transformed_shape_(shape_, {}),
      fragments_(split_slivers(data().bvh)) {
  select_winding_method();
  std::optional<IndexedTriangles> outer_sides = remove_inner_sides(*this);
  if (outer_sides) {
    set_solids(find_solids(std::move(*outer_sides), interior, cavities));
  } else if (interior != Interior::winding) {
    Solids solids = find_solids(extract_triangles(), interior, cavities);
    set_solids(solids);
    part_indices_ = std::move(solids.part_indices);
  }
  const PrimitiveBvh& bvh = data().bvh;
  cumulative_areas_.resize(bvh.slot_count());
  double total_area = 0;
  for (std::uint32_t slot = 0; slot < cumulative_areas_.size(); ++slot) {
    const auto [a, b, c] = bvh.vertices(slot);
    // The tiny edge length term lets a mesh of only degenerate triangles be sampled.
    if (bvh.is_solid(slot)) {
      total_area +=
          glm::length(glm::cross(b - a, c - a)) / 2 + 1e-30 * (glm::length(b - a) + glm::length(c - a));
    }
    cumulative_areas_[slot] = total_area;
  }
}

void CoverMesh::set_solids(const Solids& solids) {
  ShapeData& solid_data = solids_.emplace();
  solid_data.kind = Shape::Kind::mesh;
  solid_data.bounds = data().bounds;
  solid_data.box = data().box;
  solid_data.bvh = build_primitive_bvh(solids.mesh.positions, solids.mesh.triangles);
  mark_solid_triangles(solid_data, solids.topology);
  for (const glm::uvec3& triangle : std::span(solids.mesh.triangles).last(solids.cap_triangle_count))
    solid_caps_.append_range(solids.mesh.get_vertices(triangle));
  select_winding_method();
}

void CoverMesh::select_winding_method() {
  fast_winding_number_.reset();
  if (boundary_edge_blocks().size() * bvh_width > max_edges_for_exact_winding)
    fast_winding_number_.emplace(winding_data(),
                                 fragments_ && !solids_ ? fragments_->bvh : winding_data().bvh);
}

IndexedTriangles CoverMesh::extract_triangles() const {
  const PrimitiveBvh& bvh = data().bvh;
  const std::size_t padding_count = std::ranges::count_if(
      std::views::iota(0U, bvh.slot_count()), [&](std::uint32_t slot) { return bvh.is_padding(slot); });
  std::vector<glm::vec3> vertices(3 * (bvh.slot_count() - padding_count));
  for (std::uint32_t slot = 0; slot < bvh.slot_count(); ++slot) {
    if (!bvh.is_padding(slot))
      std::ranges::copy(bvh.vertices(slot), &vertices[std::size_t{3} * bvh.primitive_index(slot)]);
  }
  IndexedTriangles result{{}, make_sequential_triangles(vertices.size() / 3)};
  result.positions = weld_vertices(vertices, result.triangles).positions;
  return result;
}

std::vector<glm::vec3> CoverMesh::cap_holes() {
  std::vector<glm::vec3> caps = solid_caps_;
  const std::optional<SolidInterior>& solid = winding_data().solid;
  const std::vector<glm::vec3> fans =
      solid && !is_closed() ? build_hole_caps(*solid) : std::vector<glm::vec3>();
  // The interior ends where the winding number is 0.5. A fan over a crack or a covered hole is not near
  // there.
  for (std::size_t i = 0; i < fans.size(); i += 3) {
    const glm::dvec3 centroid = (fans[i] + fans[i + 1] + fans[i + 2]) / 3.0F;
    if (std::abs(std::abs(get_winding_number(centroid)) - 0.5) < 0.3)
      caps.append_range(std::span(fans).subspan(i, 3));
  }
  if (!caps.empty()) hole_caps_ = build_solid_bvh(caps);
  return caps;
}

double CoverMesh::get_winding_number(const glm::dvec3& point) const {
  return fast_winding_number_ ? fast_winding_number_->evaluate(point)
                              : compute_winding_number(winding_data(), point);
}

std::span<const std::array<Vec3x8, 2>> CoverMesh::boundary_edge_blocks() const {
  const std::optional<SolidInterior>& solid = winding_data().solid;
  return solid ? std::span(solid->boundary_edges) : std::span<const std::array<Vec3x8, 2>>();
}

CoverMesh::ClosestPoint CoverMesh::find_closest_point(const glm::dvec3& point, double distance_hint) const {
  const float max_distance = static_cast<float>(distance_hint * 1.001) + 16 * float_error_bound;
  const PrimitiveBvh& search_bvh = fragments_ ? fragments_->bvh : data().bvh;
  std::uint32_t slot = find_nearest_slot(search_bvh, point, max_distance);
  if (slot == no_index) slot = find_nearest_slot(search_bvh, point);
  if (fragments_) slot = fragments_->source_slots[search_bvh.primitive_index(slot)];
  const auto measure_distance = [&](const PrimitiveBvh& bvh, std::uint32_t triangle) {
    return compute_core_distance(Convex::sphere(point), {Convex::Core::triangle, 0, bvh.vertices(triangle)});
  };
  CoreDistance closest = measure_distance(data().bvh, slot);
  if (hole_caps_) {
    const std::uint32_t cap = find_nearest_slot(*hole_caps_, point, static_cast<float>(closest.distance));
    if (cap != no_index) {
      closest = measure_distance(*hole_caps_, cap);
      slot = no_index;
    }
  }
  return {closest.point_b, closest.distance, slot};
}

CoverMesh::Containment CoverMesh::classify_sphere(const glm::dvec3& center, double radius,
                                                  double clearance) const {
  ORRERY_ASSERT(clearance > radius);
  // The winding number is harmonic within `clearance` of `center`, so its range there bounds its gradient.
  // The factor 1.5 assumes a range of 2, which is the range next to a flipped face.
  const double harmonic_bound = 1.5 * radius / clearance;
  if (fast_winding_number_)
    return classify_winding_number(fast_winding_number_->evaluate(center),
                                   fast_winding_error + harmonic_bound);
  if (boundary_edge_blocks().size() * bvh_width > max_edges_for_gradient_bound)
    return classify_winding_number(compute_winding_number(winding_data(), center), harmonic_bound);

  // Away from the triangles, the winding number's gradient is the magnetic field of a current in the boundary
  // edges (the Biot-Savart law). Each edge contributes at most length / (4 pi distance^2), and at most 1 / (2
  // pi distance).
  const glm::vec3 float_center = center;
  const auto float_radius = static_cast<float>(radius);
  const float min_distance = static_cast<float>(clearance - radius) + 1e-12F;
  Float8 lane_sums{};
  for (const auto& [starts, ends] : boundary_edge_blocks()) {
    for (unsigned lane = 0; lane < bvh_width; ++lane) {
      const glm::vec3 edge = ends.get(lane) - starts.get(lane);
      const glm::vec3 offset = float_center - starts.get(lane);
      const float fraction =
          std::min(std::max(glm::dot(offset, edge) / (length2(edge) + 1e-30F), 0.0F), 1.0F);
      const float distance = std::max(glm::distance(offset, fraction * edge) - float_radius, min_distance);
      lane_sums[lane] += std::min(glm::length(edge), 2 * distance) / (distance * distance);
    }
  }
  double max_change = 0;
  for (const float sum : lane_sums) max_change += sum * radius * (1.01 / 4 * std::numbers::inv_pi);
  if (max_change > 2) return Containment::ambiguous;
  return classify_winding_number(compute_winding_number(winding_data(), center), max_change);
}

CoverMesh::SurfaceSample CoverMesh::sample_surface(std::size_t index, std::size_t count,
                                                   double jitter) const {
  ORRERY_ASSERT(index < count);
  const double area_offset = (static_cast<double>(index) + jitter) / static_cast<double>(count) * area();
  const auto slot = static_cast<std::uint32_t>(
      std::ranges::lower_bound(cumulative_areas_, std::min(area_offset, area())) - cumulative_areas_.begin());
  const double area_begin = slot == 0 ? 0 : cumulative_areas_[slot - 1];
  const double area_end = cumulative_areas_[slot];
  // The samples within a triangle form a golden-ratio lattice in (u, v).
  const double u = area_end > area_begin
                       ? std::sqrt(std::clamp((area_offset - area_begin) / (area_end - area_begin), 0.0, 1.0))
                       : 0;
  const double v = glm::fract(static_cast<double>(index) * std::numbers::phi + jitter);
  const auto [a, b, c] = data().bvh.vertices(slot);
  const glm::dvec3 normal = glm::cross(b - a, c - a);
  return {glm::mix(a, glm::mix(b, c, v), u), length2(normal) > 0 ? glm::normalize(normal) : normal};
}

glm::dvec3 CoverMesh::sample_bounding_box(std::size_t index) const {
  const OrientedBox& box = data().box;
  return box.center + box.half_extents * glm::vec3(2.0 * sample_unit_cube(index) - 1.0);
}

}  // namespace orrery::detail::cover
