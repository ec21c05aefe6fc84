// The contact region of a cylinder's cap. Its curved boundary is sampled in four directions that do not
// depend on the tilt, so that a solver can match the points between steps. Only the sample nearest to the
// deepest point of the rim moves to that point.
#include "collision/convex/cap_clipping.hpp"

#include "collision/convex/cylinder.hpp"

namespace orrery::detail::collision {
namespace {

/// Projects `point` along `direction` onto the plane of `face`.
glm::dvec3 project_onto_face(const SupportFeature& face, const glm::dvec3& point,
                             const glm::dvec3& direction) {
  return point +
         glm::dot(face.vertices[0] - point, face.normal) / glm::dot(direction, face.normal) * direction;
}

/// Whether `point` is in the extrusion of `face`, a polygon or a cap, along `direction`.
bool is_over_face(const SupportFeature& face, const glm::dvec3& point, const glm::dvec3& direction) {
  const Polygon& vertices = face.vertices;
  const glm::dvec3 projection = project_onto_face(face, point, direction);
  if (face.is_cap()) return length2(projection - vertices[0]) <= face.cap_radius * face.cap_radius;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const glm::dvec3 edge = vertices[(i + 1) % vertices.size()] - vertices[i];
    if (glm::dot(projection - vertices[i], glm::cross(face.normal, edge)) < 0) return false;
  }
  return true;
}

/// Returns the part of `range` in which `glm::mix(start, end, t)` is in the extrusion of `cap` along
/// `direction`.
ParameterRange clip_line_to_cap(const SupportFeature& cap, const glm::dvec3& start, const glm::dvec3& end,
                                const glm::dvec3& direction, ParameterRange range = {0, 1}) {
  const glm::dvec3 projected_start = project_onto_face(cap, start, direction);
  return clip_line_to_radius(projected_start - cap.vertices[0],
                             project_onto_face(cap, end, direction) - projected_start, cap.cap_radius, range);
}

/// Returns the point of the rim of `cap` that is deepest below a plane with `plane_normal`, or nothing if the
/// two are nearly parallel.
std::optional<glm::dvec3> find_deepest_rim_point(const SupportFeature& cap, const glm::dvec3& plane_normal) {
  const glm::dvec3 descent = glm::cross(cap.normal, glm::cross(cap.normal, plane_normal));
  const double tilt = glm::length(descent);
  if (tilt < max_flat_cap_tilt) return std::nullopt;
  return cap.vertices[0] + cap.cap_radius / tilt * descent;
}

/// Returns four points in the plane of `cap`, at `cap_radius` from `center` and at right angles, starting
/// along the unit vector `tangent`. The one nearest to `deepest_point` is replaced with it.
std::array<glm::dvec3, 4> make_rim_samples(const SupportFeature& cap, const glm::dvec3& center,
                                           const glm::dvec3& tangent,
                                           const std::optional<glm::dvec3>& deepest_point) {
  const glm::dvec3 u = cap.cap_radius * tangent;
  const glm::dvec3 v = glm::cross(cap.normal, u);
  std::array samples{center + u, center + v, center - u, center - v};
  if (deepest_point) {
    const auto compute_distance = [&](const glm::dvec3& sample) { return length2(sample - *deepest_point); };
    *std::ranges::min_element(samples, {}, compute_distance) = *deepest_point;
  }
  return samples;
}

/// Appends the ends of the parts of the edges of `polygon` that are over `cap`.
void append_clipped_edges(const SupportFeature& cap, const Polygon& polygon, const glm::dvec3& normal,
                          Polygon& points) {
  const bool is_segment = polygon.size() == 2;
  for (std::size_t i = 0; i < (is_segment ? 1 : polygon.size()); ++i) {
    const glm::dvec3& start = polygon[i];
    const glm::dvec3& end = polygon[(i + 1) % polygon.size()];
    const ParameterRange range = clip_line_to_cap(cap, start, end, normal);
    if (range.is_empty()) continue;
    points.push_back(glm::mix(start, end, range.min));
    // An unclipped end is the start of the next edge.
    if (range.max < 1 || is_segment) points.push_back(glm::mix(start, end, range.max));
  }
}

/// Appends the rim samples of `cap` that are over the polygon `face`.
void append_rim_samples(const SupportFeature& cap, const SupportFeature& face, const glm::dvec3& normal,
                        Polygon& points) {
  std::optional<glm::dvec3> deepest_point = find_deepest_rim_point(cap, face.normal);
  if (deepest_point && !is_over_face(face, *deepest_point, normal)) deepest_point.reset();
  for (const glm::dvec3& sample : make_rim_samples(cap, cap.vertices[0], cap.cap_tangent, deepest_point)) {
    if (is_over_face(face, sample, normal)) points.push_back(sample);
  }
}

/// Appends four points on the boundary of the overlap of two caps. They are the ends of rays from the middle
/// of its widest chord.
void append_cap_overlap(const SupportFeature& smaller, const SupportFeature& larger, const glm::dvec3& normal,
                        Polygon& points) {
  // The direction between nearly concentric caps is unstable, so a cap that overhangs by less than this
  // fraction of its radius is sampled as if it were contained.
  constexpr double max_contained_overhang = 0.02;
  const double radius = smaller.cap_radius;
  const glm::dvec3 offset = project_onto_face(smaller, larger.vertices[0], normal) - smaller.vertices[0];
  const double distance = glm::length(offset);
  glm::dvec3 center = smaller.vertices[0];
  glm::dvec3 tangent = smaller.cap_tangent;
  std::optional<glm::dvec3> deepest_point = find_deepest_rim_point(smaller, larger.normal);
  if (distance + radius - larger.cap_radius > max_contained_overhang * radius) {
    // The overlap is a lens. Its corners are on the radical line of the two rims.
    tangent = offset / distance;
    const double radical_distance =
        (distance + (radius - larger.cap_radius) * (radius + larger.cap_radius) / distance) / 2;
    center += std::max(radical_distance, 0.0) * tangent;
    if (deepest_point && !is_over_face(larger, *deepest_point, normal)) {
      deepest_point = find_deepest_rim_point(larger, smaller.normal);
      if (deepest_point && !is_over_face(smaller, *deepest_point, normal)) deepest_point.reset();
    }
  }
  for (const glm::dvec3& sample : make_rim_samples(smaller, center, tangent, deepest_point)) {
    ParameterRange range = clip_line_to_cap(smaller, center, sample, normal, {0, 1});
    range = clip_line_to_cap(larger, center, sample, normal, range);
    if (!range.is_empty()) points.push_back(glm::mix(center, sample, range.max));
  }
}

}  // namespace

void clip_with_cap(const SupportFeature& reference, SupportFeature& incident, const glm::dvec3& normal) {
  // Projection onto a steeper face is ill-conditioned, and the edges of such a face are sufficient.
  constexpr double min_projection_cosine = 0.01;
  thread_local Polygon points;
  points.clear();
  if (!incident.is_cap()) append_clipped_edges(reference, incident.vertices, normal, points);
  // The remaining points are not yet on the incident feature.
  const std::size_t first_unprojected = points.size();
  if (!reference.is_cap()) {
    append_clipped_edges(incident, reference.vertices, normal, points);
    append_rim_samples(incident, reference, normal, points);
  } else if (incident.is_cap()) {
    // The choice must not depend on which cap is the reference, because that changes with the tilt.
    const auto get_order = [](const SupportFeature& cap) {
      return std::pair(cap.cap_radius, glm::dot(cap.normal, glm::dvec3(0.31, 0.83, 0.47)));
    };
    const auto [smaller, larger] = std::ranges::minmax(reference, incident, {}, get_order);
    append_cap_overlap(smaller, larger, normal, points);
  } else if (std::abs(glm::dot(incident.normal, normal)) > min_projection_cosine) {
    append_rim_samples(reference, incident, normal, points);
  }
  for (glm::dvec3& point : std::span(points).subspan(first_unprojected))
    point = project_onto_face(incident, point, normal);
  incident.vertices.assign(points.begin(), points.end());
}

}  // namespace orrery::detail::collision
