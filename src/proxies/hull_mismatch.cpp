// Necessary conditions for hulls to be the decomposition of a model.
#include <orrery/collision/shape_queries.hpp>
#include <orrery/proxies/hull_model.hpp>

#include "core/format.hpp"
#include "geometry/numeric.hpp"
#include "geometry/validate.hpp"

namespace orrery {

using namespace detail;

namespace {

/// Returns the vertices that the triangles of `mesh` use.
std::vector<glm::dvec3> list_triangle_vertices(const Mesh& mesh) {
  std::vector<bool> is_used(mesh.positions.size());
  for (const glm::uvec3& triangle : mesh.triangles) {
    for (int k = 0; k < 3; ++k) is_used[triangle[k]] = true;
  }
  std::vector<glm::dvec3> vertices;
  for (std::size_t i = 0; i < is_used.size(); ++i) {
    if (is_used[i]) vertices.emplace_back(mesh.positions[i]);
  }
  return vertices;
}

/// Returns the unit directions from the centre of a cube to its faces, edges and vertices.
std::vector<glm::dvec3> list_cube_directions() {
  std::vector<glm::dvec3> directions;
  for (int i = 0; i < 27; ++i) {
    if (const glm::ivec3 offset = glm::ivec3(i, i / 3, i / 9) % 3 - 1; offset != glm::ivec3(0))
      directions.push_back(glm::normalize(glm::dvec3(offset)));
  }
  return directions;
}

/// Returns the one of `points`, which must not be empty, that is farthest along `direction`.
glm::dvec3 find_support_point(std::span<const glm::dvec3> points, const glm::dvec3& direction) {
  return std::ranges::max(points, {}, [&](const glm::dvec3& point) { return glm::dot(point, direction); });
}

}  // namespace

std::optional<std::string> find_hull_mismatch(const Model& model, const HullModel& hulls) {
  std::vector<Shape> hull_shapes;
  std::vector<glm::dvec3> hull_vertices;
  for (const ConvexHull& hull : flatten_hulls(hulls)) {
    hull_shapes.push_back(Shape::hull(hull.vertices));
    hull_vertices.insert(hull_vertices.end(), hull.vertices.begin(), hull.vertices.end());
  }
  const Mesh mesh = flatten(model, hulls.origin);
  const std::vector<glm::dvec3> vertices = list_triangle_vertices(mesh);
  if (vertices.empty()) throw Error("model must have triangles, but has only points or lines");
  if (hull_shapes.empty()) return "hulls were not made from model: there are none";

  double model_size = 0;
  double max_excess = 0;
  std::vector<glm::dvec3> samples;
  const std::vector<glm::dvec3> directions = list_cube_directions();
  for (const glm::dvec3& direction : directions) {
    samples.push_back(find_support_point(vertices, direction));
    model_size = std::max(model_size, glm::distance(samples.back(), samples.front()));
    max_excess = std::max(max_excess,
                          glm::dot(find_support_point(hull_vertices, direction) - samples.back(), direction));
  }
  constexpr std::size_t max_sample_count = 2048;
  for (std::size_t i = 0; i < vertices.size(); i += vertices.size() / max_sample_count + 1)
    samples.push_back(vertices[i]);

  // The tolerance also admits the same model from a file with fewer digits.
  const double tolerance = (hulls.overshoot ? 1e-3 : 0.1) * model_size + 2 * mesh.rounding;
  for (const glm::dvec3& sample : samples) {
    const auto is_near = [&](const Shape& shape) {
      const DSphere bounds = shape.bounds();
      return glm::distance(bounds.center, sample) <= bounds.radius + tolerance &&
             closest_point(shape, {}, sample).distance <= tolerance;
    };
    if (std::ranges::none_of(hull_shapes, is_near))
      return format_text("hulls were not made from model: they do not contain its vertex {}",
                         format_vector(sample + hulls.origin));
  }
  if (hulls.overshoot && max_excess > *hulls.overshoot + tolerance)
    return format_text(
        "hulls were not made from model: they extend {:.3g} beyond it, but their overshoot is {:.3g}",
        max_excess, *hulls.overshoot);
  return std::nullopt;
}

}  // namespace orrery
