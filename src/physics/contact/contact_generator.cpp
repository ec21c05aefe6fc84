// Resting bodies overlap slightly, and an exact penetration query is slow. The normal therefore comes from
// slightly shrunk copies of the shapes, which are still separated, and the depths come from the original
// shapes.
#include "physics/contact/contact_generator.hpp"

#include "collision/convex/support_feature.hpp"
#include "core/grow_only.hpp"

namespace orrery::detail::physics {
namespace {

/// The separation at which a swept shape has arrived, and the smallest approach that is worth following.
constexpr double arrival_distance = 1e-4;

}  // namespace

void ContactGenerator::reset(const ContactQuery& query) {
  query_ = query;
  clearance_ = infinity<double>;
  closest_ = {};
  group_count_ = 0;
}

ContactGenerator::ContactRange ContactGenerator::get_contact_range(const Convex& part, int side) const {
  // A part moves with its own velocity, and its points only turn about it by its own size.
  const glm::dvec3 center = part.interior_point();
  const double size = part.has_axes() ? glm::length(part.scale()) : glm::distance(part.points[0], center);
  return {std::min(query_.margin, query_.near_margin + glm::length(query_.rotation) * size),
          (side == 1 ? 1.0 : -1.0) * (query_.translation + glm::cross(query_.rotation, center))};
}

Convex ContactGenerator::shrink(Convex convex) {
  if (convex.core == Convex::Core::hull) {
    convex.points[1] -= glm::min(convex.scale() / 4.0, 2 * skin * std::min(convex.scale().x, 1.0));
  } else if (convex.has_axes()) {
    // If a plank lost much more of its width than of its thickness, other edges would become the closest.
    const double max_shrinkage =
        std::min(skin * std::min(glm::length(convex.scale()), 1.0), min_component(convex.scale()) / 2);
    convex.points[1] -= glm::min(convex.scale() / 4.0, max_shrinkage);
  }
  return convex;
}

CoreDistance ContactGenerator::measure_along_normal(const Convex& a, const Convex& b,
                                                    const glm::dvec3& normal,
                                                    const glm::dvec3& reference_point) {
  const double max_extent_a = glm::dot(a.support(normal), normal);
  const double separation = glm::dot(b.support(-normal), normal) - max_extent_a;
  const glm::dvec3 point_a = reference_point + (max_extent_a - glm::dot(reference_point, normal)) * normal;
  return {separation, point_a, point_a + separation * normal, normal};
}

bool ContactGenerator::is_crossing(double separation, const glm::dvec3& normal,
                                   const glm::dvec3& translation) {
  return -glm::dot(normal, translation) > std::max(separation, arrival_distance);
}

// The distance is a convex function of the fraction, and each separating plane is a tangent below it.
// Newton's method therefore never passes the time of impact. If it passes the closest approach, the search
// continues at the intersection of a falling and a rising tangent.
ContactGenerator::Approach ContactGenerator::find_approach(const Convex& a, const Convex& b,
                                                           const glm::dvec3& translation,
                                                           const CoreDistance& start) {
  struct Tangent {
    /// The separation along the plane's normal at fraction 0, and its rate of change.
    double intercept;
    double slope;
  };
  constexpr int max_iterations = 24;
  Approach approach{start};
  Tangent falling{};
  std::optional<Tangent> rising;
  double fraction = 0;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const CoreDistance closest =
        update_core_distance(a, b.translated(fraction * translation), approach.closest);
    const double separation = closest.distance - a.radius - b.radius;
    approach.is_hit = separation < arrival_distance;
    if (closest.distance < 1e-3 * arrival_distance) break;
    approach.closest = closest;
    approach.fraction = fraction;
    const double slope = glm::dot(closest.normal, translation);
    const Tangent tangent{separation - slope * fraction, slope};
    if (approach.is_hit || tangent.intercept + std::min(slope, 0.0) >= 0) break;
    (slope < 0 ? falling : rising.emplace()) = tangent;
    fraction = rising ? (falling.intercept - rising->intercept) / (rising->slope - falling.slope)
                      : (arrival_distance / 2 - falling.intercept) / falling.slope;
  }
  return approach;
}

bool ContactGenerator::collide_at_seam(const Convex& first, int first_side, const Convex& second,
                                       const Approach& approach) {
  for (const SupportPlane& plane : query_.support_planes) {
    const bool is_first_supported = plane.side == first_side;
    const glm::dvec3 normal = is_first_supported ? -plane.normal : plane.normal;
    if (glm::dot(normal, approach.closest.normal) > same_normal_cosine) return false;
    const double obstacle_height =
        (is_first_supported ? second : first).compute_extent(plane.normal) - plane.offset;
    const double body_depth =
        (is_first_supported ? first : second).compute_extent(-plane.normal) + plane.offset;
    if (obstacle_height > query_.flush_tolerance || body_depth > 2 * skin) continue;
    if (obstacle_height < -query_.flush_tolerance) {
      // A lower obstacle is out of range, unless the plane moves away or the body tips over it.
      if (plane.is_immovable && glm::length(glm::cross(query_.rotation, normal)) < -obstacle_height)
        return true;
      continue;
    }
    const Convex moved = second.translated(approach.fraction * get_translation(first_side));
    append_clipped_contacts(first, moved, normal, -infinity<double>, query_.margin, scratch_);
    return true;
  }
  return false;
}

void ContactGenerator::add_rocking_points(const Convex& obstacle, const Convex& convex,
                                          const glm::dvec3& normal, double normal_sign) {
  if (convex.core != Convex::Core::hull) return;
  thread_local SupportFeature face;
  face.find_feature(obstacle, normal);
  if (face.is_cap() || glm::dot(face.normal, normal) < same_normal_cosine) return;
  const auto is_above_face = [&](const glm::dvec3& point) {
    for (std::size_t i = 0; i < face.vertices.size(); ++i) {
      const glm::dvec3 edge = face.vertices[(i + 1) % face.vertices.size()] - face.vertices[i];
      if (glm::dot(point - face.vertices[i], glm::cross(normal, edge)) < 0) return false;
    }
    return true;
  };
  for (const glm::dvec3& vertex : convex.hull->vertices()) {
    const glm::dvec3 point = convex.transform_local_point(vertex);
    const double separation = glm::dot(point - face.vertices[0], face.normal);
    if (std::abs(separation) < max_rocking_separation && is_above_face(point))
      scratch_.push_back({point - separation / 2 * normal, normal_sign * normal, -separation});
  }
}

CoreDistance ContactGenerator::find_closest_points(const Convex& a, const Convex& b, const CoreDistance& hint,
                                                   double max_separation) {
  if (a.core == Convex::Core::point || b.core == Convex::Core::point || !(a.has_axes() || b.has_axes())) {
    const CoreDistance closest = compute_core_distance(a, b);
    if (closest.distance >= 1e-6) return closest;
  }
  // Shrinking a cylinder keeps the normals of its side, while shrinking the other shape would move its edges.
  const bool is_a_cylinder = a.core == Convex::Core::cylinder;
  const bool is_b_cylinder = b.core == Convex::Core::cylinder;
  const CoreDistance inner = update_core_distance(
      is_b_cylinder && !is_a_cylinder ? a : shrink(a), is_a_cylinder && !is_b_cylinder ? b : shrink(b), hint,
      a.radius + b.radius + max_separation + get_max_shrinkage(a) + get_max_shrinkage(b));
  if (inner.distance > 1e-6) {
    CoreDistance closest = measure_along_normal(a, b, inner.normal, (inner.point_a + inner.point_b) / 2.0);
    closest.simplex = inner.simplex;
    return closest;
  }
  return find_deepest_points(a, b, find_penetration_direction(a, b, b.interior_point() - a.interior_point()));
}

void ContactGenerator::collide_convex(const Convex& a, const Convex& b, bool is_one_of_many) {
  const double radii = a.radius + b.radius;
  const ContactRange range =
      is_one_of_many ? get_contact_range(b, 1) : ContactRange{query_.margin, query_.translation};
  const CoreDistance hint = is_one_of_many
                                ? CoreDistance()
                                : CoreDistance{.normal = query_.normal_hint, .simplex = query_.simplex_hint};
  Approach approach{find_closest_points(a, b, hint, range.margin + glm::length(range.translation))};
  const CoreDistance& closest = approach.closest;
  closest_ = closest;
  if (closest.distance - radii > range.get_max_separation(closest.normal))
    return limit_clearance(closest.distance - radii);
  limit_clearance(std::max(closest.distance - radii, query_.margin));
  if (is_crossing(closest.distance - radii, closest.normal, query_.translation))
    approach = find_approach(a, b, query_.translation, closest);
  if (closest.distance - radii > query_.margin) return;
  if (!collide_at_seam(a, 0, b, approach)) {
    const Convex moved = b.translated(approach.fraction * query_.translation);
    append_manifold(a, moved, closest, query_.margin, false, scratch_);
    if (query_.includes_rocking_points && closest.distance < max_rocking_separation) {
      add_rocking_points(a, moved, closest.normal, 1);
      add_rocking_points(moved, a, -closest.normal, -1);
    }
  }
  commit(0, approach.fraction, is_one_of_many);
}

void ContactGenerator::commit(int first_side, double fraction, bool is_one_of_many) {
  const glm::dvec3 shift = fraction * query_.translation;
  ContactGroup* group = nullptr;
  for (const Contact& contact : scratch_) {
    const glm::dvec3 point = first_side == 0 ? contact.point - shift : contact.point;
    const glm::dvec3 normal = (first_side == 0 ? 1.0 : -1.0) * contact.normal;
    const double depth = contact.depth + glm::dot(normal, shift);
    const double approach_distance =
        -glm::dot(query_.translation + glm::cross(query_.rotation, point), normal);
    if (is_one_of_many && -depth > query_.near_margin + std::max(approach_distance, 0.0)) {
      limit_clearance(-depth);
      continue;
    }
    if (group == nullptr) {
      // Contacts can share a shift if the difference is negligible as a lever arm.
      const auto match = std::ranges::find_if(groups(), [&](const ContactGroup& other) {
        return length2(other.fraction * query_.translation - shift) < 1e-6;
      });
      const auto index = static_cast<std::size_t>(match - groups().begin());
      if (index == group_count_) {
        grow_to_size(groups_, ++group_count_);
        groups_[index].fraction = fraction;
        groups_[index].contacts.clear();
      }
      group = &groups_[index];
    }
    Contact& result = group->contacts.emplace_back();
    result.point = point;
    result.normal = normal;
    result.depth = depth;
  }
  scratch_.clear();
}

}  // namespace orrery::detail::physics
