#include "cover/shell_moments.hpp"

#include "cover/cover_mesh.hpp"

#include <numbers>
#include <tuple>

namespace orrery::detail::cover {
namespace {

/// The thickness of a shell, as a fraction of the diameter of its bounding sphere.
constexpr double relative_shell_thickness = 0.01;

using ShellTriangle = std::array<glm::dvec3, 3>;

bool precedes_vertex(const glm::dvec3& a, const glm::dvec3& b) {
  return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z);
}

/// Removes each triangle that has the vertices of another, such as the back face of a double-sided sheet.
void remove_duplicate_triangles(std::vector<ShellTriangle>& triangles) {
  for (ShellTriangle& triangle : triangles) std::ranges::sort(triangle, precedes_vertex);
  std::ranges::sort(triangles, [](const ShellTriangle& a, const ShellTriangle& b) {
    return std::ranges::lexicographical_compare(a, b, precedes_vertex);
  });
  triangles.erase(std::ranges::unique(triangles).begin(), triangles.end());
}

/// Returns the moments of the prism of height `thickness` that is centred on `triangle`.
Moments compute_prism_moments(const ShellTriangle& triangle, double thickness) {
  const auto& [a, b, c] = triangle;
  const glm::dvec3 area_vector = glm::cross(b - a, c - a) / 2.0;
  const double area = glm::length(area_vector);
  if (area == 0) return {};
  const glm::dvec3 vertex_sum = a + b + c;
  glm::dmat3 second(0);
  for (const glm::dvec3& term : {a, b, c, vertex_sum, thickness / area * area_vector})
    second += glm::outerProduct(term, term);
  const double volume = area * thickness;
  return {volume, volume / 3 * vertex_sum, volume / 12 * second};
}

/// Returns the largest volume of any solid with the covariance per unit volume of `moments`: an ellipsoid's.
double compute_max_volume(const Moments& moments) {
  const double determinant = glm::determinant(5 / moments.volume * moments.compute_covariance());
  return 4 * std::numbers::pi / 3 * std::sqrt(std::max(determinant, 0.0));
}

}  // namespace

std::optional<Moments> compute_shell_moments(const CoverMesh& mesh, const glm::dvec3& origin) {
  const PrimitiveBvh& bvh = mesh.winding_data().bvh;
  std::vector<ShellTriangle> open_triangles;
  double solid_area = 0;
  double open_area = 0;
  for (std::uint32_t slot = 0; slot < bvh.slot_count(); ++slot) {
    if (bvh.is_padding(slot)) continue;
    const auto [a, b, c] = bvh.vertices(slot);
    (bvh.is_solid(slot) ? solid_area : open_area) += glm::length(glm::cross(b - a, c - a)) / 2;
    if (!bvh.is_solid(slot)) open_triangles.push_back({a, b, c});
  }
  if (solid_area >= open_area) return std::nullopt;

  remove_duplicate_triangles(open_triangles);
  const double thickness = relative_shell_thickness * 2 * mesh.data().bounds.radius;
  Moments shell;
  for (const ShellTriangle& triangle : open_triangles) shell.add(compute_prism_moments(triangle, thickness));
  Moments total;
  total.add(shell, std::min(1.0, compute_max_volume(shell) / shell.volume));
  const Moments solids = compute_moments(mesh.winding_data());
  if (solids.volume > 0 && is_positive_definite(solids.compute_covariance())) total.add(solids);

  Similarity to_origin = mesh.to_world();
  to_origin.translation -= origin;
  return total.transformed(to_origin);
}

std::optional<Moments> compute_shell_moments(const TriangleView& triangles, const glm::dvec3& origin) {
  return compute_shell_moments(CoverMesh(triangles, Interior::closed_parts, Cavities::empty), origin);
}

}  // namespace orrery::detail::cover
