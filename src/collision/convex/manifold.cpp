// Contact manifolds, computed by clipping the incident feature of one primitive against the side planes of
// the reference feature of the other.
#include "collision/convex/cap_clipping.hpp"
#include "core/assert.hpp"

namespace orrery::detail::collision {
namespace {

/// A feature can be the reference only if its normal is within about 2.5 degrees of the contact normal.
constexpr double min_reference_cosine = 0.999;

void clip_to_half_space(Polygon& polygon, const glm::dvec3& plane_point, const glm::dvec3& inward_normal) {
  clip_polygon(polygon,
               [&](const glm::dvec3& point) { return glm::dot(point - plane_point, inward_normal); });
}

/// Clips `incident` to the extrusion of `reference` along `normal`, and returns the normal of the reference
/// plane. Returns nothing unless the reference is a face that is aligned with `normal`, or the features are
/// parallel segments perpendicular to it.
std::optional<glm::dvec3> clip_to_reference(const SupportFeature& reference, SupportFeature& incident,
                                            const glm::dvec3& normal) {
  const Polygon& vertices = reference.vertices;
  if (glm::dot(reference.normal, normal) > min_reference_cosine) {
    if (reference.is_cap() || incident.is_cap()) {
      clip_with_cap(reference, incident, normal);
      return reference.normal;
    }
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      clip_to_half_space(incident.vertices, vertices[i],
                         glm::cross(normal, vertices[(i + 1) % vertices.size()] - vertices[i]));
    }
    return reference.normal;
  }
  if (vertices.size() != 2 || incident.vertices.size() != 2) return std::nullopt;
  const glm::dvec3 reference_edge = vertices[1] - vertices[0];
  const glm::dvec3 incident_edge = incident.vertices[1] - incident.vertices[0];
  // The segments may be tilted toward each other as much as faces may, but must not cross at an angle.
  constexpr double max_crossing_sine = 1e-4;
  const double length_product = std::sqrt(length2(reference_edge) * length2(incident_edge));
  if (!(std::abs(glm::dot(reference_edge, incident_edge)) > min_reference_cosine * length_product) ||
      std::abs(glm::dot(glm::cross(reference_edge, incident_edge), normal)) >
          max_crossing_sine * length_product)
    return std::nullopt;
  const glm::dvec3 plane_normal =
      normal - glm::dot(normal, reference_edge) / length2(reference_edge) * reference_edge;
  if (glm::dot(plane_normal, normal) < min_reference_cosine) return std::nullopt;
  const glm::dvec3 tangent = reference_edge - glm::dot(reference_edge, normal) * normal;
  clip_to_half_space(incident.vertices, vertices[0], tangent);
  clip_to_half_space(incident.vertices, vertices[1], -tangent);
  return plane_normal;
}

/// Returns the contact midway between the inflated surfaces. `core_point_a` is on the core of `a`, and the
/// core of `b` is `core_separation` away from it along `normal`.
Contact make_contact(const Convex& a, const Convex& b, const glm::dvec3& core_point_a,
                     const glm::dvec3& normal, double core_separation) {
  const double radius_sum = a.radius + b.radius;
  return {core_point_a + (a.radius + (core_separation - radius_sum) / 2) * normal, normal,
          radius_sum - core_separation};
}

}  // namespace

CoreDistance find_deepest_points(const Convex& a, const Convex& b, const glm::dvec3& normal) {
  constexpr double clearance = 0x1p-30;
  const double depth = compute_overlap(a, b, normal);
  const CoreDistance separated = compute_core_distance(a, b.translated((depth + clearance) * normal));
  return {-depth, separated.point_a, separated.point_a - depth * normal, normal};
}

std::size_t reduce_manifold(std::span<Contact> contacts, double min_distance) {
  ORRERY_ASSERT(!contacts.empty());
  // Moves the remaining contact with the highest score to `index`, and returns whether its score is positive.
  const auto select_best = [&](std::size_t index, const auto& compute_score) {
    if (index == contacts.size()) return false;
    std::swap(contacts[index], *std::ranges::max_element(contacts.subspan(index), {}, compute_score));
    return compute_score(contacts[index]) > 0;
  };
  // Select the deepest contact, then the one farthest from it.
  select_best(0, [](const Contact& contact) { return contact.depth; });
  const glm::dvec3 deepest_point = contacts[0].point;
  if (!select_best(1, [&](const Contact& contact) {
        return length2(contact.point - deepest_point) - min_distance * min_distance;
      }))
    return 1;

  // The third contact forms the largest triangle with the first two.
  const glm::dvec3 diagonal = contacts[1].point - deepest_point;
  const auto compute_signed_area = [&](const Contact& contact, const glm::dvec3& start,
                                       const glm::dvec3& end) {
    return glm::dot(glm::cross(end - start, contact.point - start), contact.normal);
  };
  const double min_area = std::max(1e-9 * length2(diagonal), min_distance * glm::length(diagonal));
  if (!select_best(2, [&](const Contact& contact) {
        return std::abs(compute_signed_area(contact, deepest_point, contacts[1].point)) - min_area;
      }))
    return 2;

  // The fourth contact adds the most area outside that triangle.
  const double orientation =
      std::copysign(1.0, compute_signed_area(contacts[2], deepest_point, contacts[1].point));
  const auto compute_added_area = [&](const Contact& contact) {
    double max_area = 0;
    for (int i = 0; i < 3; ++i) {
      max_area = std::max(max_area, -orientation * compute_signed_area(contact, contacts[i].point,
                                                                       contacts[(i + 1) % 3].point));
    }
    return max_area - min_area;
  };
  return select_best(3, compute_added_area) ? 4 : 3;
}

void append_clipped_contacts(const Convex& a, const Convex& b, const glm::dvec3& normal,
                             double min_separation, double margin, std::vector<Contact>& contacts) {
  if (a.core == Convex::Core::point || b.core == Convex::Core::point) return;
  thread_local std::array<SupportFeature, 2> features;
  features[0].find_feature(a, normal);
  features[1].find_feature(b, -normal);
  const double cosine_a = glm::dot(features[0].normal, normal);
  const double cosine_b = glm::dot(features[1].normal, -normal);
  // A cylinder that rolls over a parallel edge needs both ends of the contact line.
  if (has_cylinder(a, b) && std::max(cosine_a, cosine_b) <= min_reference_cosine) {
    features[0].reduce_to_edge(normal);
    features[1].reduce_to_edge(-normal);
  }
  const bool is_reference_on_b = cosine_b > cosine_a;
  const SupportFeature& reference = features[is_reference_on_b ? 1 : 0];
  SupportFeature& incident = features[is_reference_on_b ? 0 : 1];
  const glm::dvec3 toward_incident = is_reference_on_b ? -normal : normal;
  const std::optional<glm::dvec3> plane_normal = clip_to_reference(reference, incident, toward_incident);
  if (!plane_normal) return;
  for (const glm::dvec3& point : incident.vertices) {
    const double separation =
        glm::dot(point - reference.vertices[0], *plane_normal) / glm::dot(toward_incident, *plane_normal);
    if (separation - (a.radius + b.radius) <= margin) {
      contacts.push_back(make_contact(a, b, is_reference_on_b ? point : point - separation * normal, normal,
                                      std::max(separation, min_separation)));
    }
  }
}

void append_manifold(const Convex& a, const Convex& b, const CoreDistance& deepest, double margin,
                     bool prefer_clipped, std::vector<Contact>& contacts) {
  constexpr double length_tolerance = 1e-12;
  const std::size_t first_index = contacts.size();
  append_clipped_contacts(a, b, deepest.normal, deepest.distance, margin, contacts);
  const Contact deepest_contact = make_contact(a, b, deepest.point_a, deepest.normal, deepest.distance);
  const auto replaces_deepest = [&](const Contact& clipped) {
    // The deepest point of a nearly flat cap is arbitrary, and would displace a stable rim point.
    const double tilt_tolerance =
        has_cylinder(a, b) ? max_flat_cap_tilt * glm::distance(clipped.point, deepest_contact.point) : 0;
    return prefer_clipped || clipped.depth >= deepest_contact.depth - length_tolerance - tilt_tolerance;
  };
  if (std::ranges::none_of(std::span(contacts).subspan(first_index), replaces_deepest))
    contacts.push_back(deepest_contact);
  contacts.resize(first_index + reduce_manifold(std::span(contacts).subspan(first_index), length_tolerance));
}

}  // namespace orrery::detail::collision
