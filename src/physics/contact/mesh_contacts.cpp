// The part of ContactGenerator that collides a convex primitive with the triangles of a mesh.
#include "collision/query/traversal.hpp"
#include "physics/collider_data.hpp"
#include "physics/contact/contact_generator.hpp"
#include "physics/contact/smooth_contacts.hpp"

namespace orrery::detail::physics {
namespace {

/// A triangle that rises above a face plane by less than this is hidden behind it.
constexpr double coplanar_tolerance = 1e-3;
/// The cosine between a contact normal and the triangle's, above which the contact is on the face.
constexpr double face_contact_cosine = 1 - 1e-9;
/// An edge normal within about 3.6 degrees of the triangle's is replaced by that.
constexpr double max_edge_contact_cosine = 0.998;

/// Whether moving from `point` along `normal` increases the distance to all of `mesh` at the full rate. This
/// is false for the normal of an internal edge, which points over an adjacent triangle. The test covers a
/// tenth of `size`.
bool is_outward_normal(const TransformedShape& mesh, const glm::dvec3& point, const glm::dvec3& normal,
                       double size) {
  const double step = std::max(0.1 * size, 4000 * float_error_bound * mesh.to_world.scale);
  const glm::dvec3 probe = point + step * normal;
  const std::uint32_t slot = find_nearest_slot(mesh.data->bvh, mesh.to_world.apply_inverse(probe),
                                               static_cast<float>(step / mesh.to_world.scale));
  return slot == no_index ||
         compute_core_distance(Convex::sphere(probe), mesh.data->primitive(slot).transformed(mesh.to_world))
                 .distance > 0.999 * step;
}

/// Returns a point near `target` that is deep inside `convex`, whose centre is `center`.
glm::dvec3 find_medial_point(const Convex& convex, const glm::dvec3& center, const glm::dvec3& target) {
  if (convex.core == Convex::Core::segment) {
    const glm::dvec3 axis = convex.points[1] - convex.points[0];
    return convex.points[0] + find_closest_fraction(convex.points[0] - target, axis) * axis;
  }
  if (!convex.has_axes()) return center;
  // Other shapes are approximated by their bounding boxes.
  glm::dvec3 half_extents;
  glm::dvec3 box_center(0);
  for (int axis = 0; axis < 3; ++axis) {
    const double max_extent = convex.compute_extent(convex.axes[axis]);
    half_extents[axis] = (max_extent + convex.compute_extent(-convex.axes[axis])) / 2;
    box_center += (max_extent - half_extents[axis]) * convex.axes[axis];
  }
  const glm::dvec3 limits = half_extents - min_component(half_extents);
  return box_center + convex.axes * glm::clamp((target - box_center) * convex.axes, -limits, limits);
}

}  // namespace

glm::dvec3 ContactGenerator::compute_facing_normal(const Convex& triangle, int mesh_side,
                                                   const Convex& convex) const {
  const auto& [p, q, r] = triangle.points;
  glm::dvec3 normal = glm::cross(q - p, r - p);
  if (length2(normal) == 0) return normal;
  // A segment's `interior_point` is offset toward one end. Use its midpoint, which is the point that
  // continuous collision keeps on the correct side of the mesh.
  const glm::dvec3 center = convex.core == Convex::Core::segment ? (convex.points[0] + convex.points[1]) / 2.0
                                                                 : convex.interior_point();
  normal *= std::copysign(1 / glm::length(normal), glm::dot(normal, center - p));
  if ((mesh_side == 0 ? 1 : -1) * glm::dot(normal, query_.normal_hint) > reversed_normal_cosine)
    return normal;
  // A shape that is being pushed out of the surface keeps its side, even if its centre has just crossed.
  const double extent = glm::dot(center - convex.support(-normal), normal) + convex.radius;
  if (glm::dot(center - p, normal) < extent / 2) return -normal;
  // The centre of a plank on a hill is behind the planes of the triangles under its ends, but the ends are
  // not.
  return glm::dot(find_medial_point(convex, center, (p + q + r) / 3.0) - p, normal) < 0 ? -normal : normal;
}

void ContactGenerator::collide_concave_face(const Convex& triangle, int mesh_side, const glm::dvec3& point,
                                            const Convex& convex) {
  const glm::dvec3 translation = get_translation(mesh_side);
  const glm::dvec3 normal = compute_facing_normal(triangle, mesh_side, convex);
  const double separation = glm::dot(convex.support(-normal) - point, normal) - convex.radius;
  const auto is_in_front = [&](const FacePlane& plane) {
    return glm::dot(plane.point - point, normal) > -coplanar_tolerance;
  };
  if (separation < -skin || !is_crossing(separation, normal, translation) || face_planes_.empty() ||
      !std::ranges::all_of(face_planes_, is_in_front))
    return;
  const double fraction = std::max(separation, 0.0) / -glm::dot(normal, translation);
  const Convex moved = convex.translated(fraction * translation);
  append_manifold(triangle, moved, measure_along_normal(triangle, moved, normal, moved.support(-normal)),
                  query_.margin, false, scratch_);
  face_planes_.push_back({normal, point, fraction});
  commit(mesh_side, fraction, true);
}

const ContactGenerator::FacePlane* ContactGenerator::find_occluder(const Convex& obstacle) const {
  const auto occluder = std::ranges::find_if(face_planes_, [&](const FacePlane& plane) {
    return glm::dot(obstacle.support(plane.normal) - plane.point, plane.normal) < coplanar_tolerance;
  });
  return occluder == face_planes_.end() ? nullptr : &*occluder;
}

void ContactGenerator::add_sphere_contact(const TransformedShape& mesh, const Convex& triangle,
                                          const Convex& sphere, const glm::dvec3& face_normal,
                                          const Approach& approach, bool is_nearest) {
  CoreDistance closest = approach.closest;
  if (closest.distance == 0) closest.normal = face_normal;
  const bool is_valid = is_nearest || glm::dot(closest.normal, face_normal) > face_contact_cosine ||
                        is_outward_normal(mesh, closest.point_a, closest.normal, 1);
  if (!is_valid || closest.distance - sphere.radius > query_.margin) return;
  append_manifold(triangle, sphere, closest, query_.margin, false, scratch_);
  face_planes_.push_back({closest.normal, closest.point_a, approach.fraction});
}

void ContactGenerator::add_clipped_contacts(const TransformedShape& mesh, const Convex& triangle,
                                            const Convex& convex, const glm::dvec3& face_normal,
                                            const Approach& approach) {
  const CoreDistance& closest = approach.closest;
  const bool is_separated = closest.distance > 1e-6;
  const double cosine = is_separated ? glm::dot(closest.normal, face_normal) : 0;
  const bool is_face_contact = cosine > face_contact_cosine;
  const bool is_edge_contact = is_separated && cosine < max_edge_contact_cosine &&
                               is_outward_normal(mesh, closest.point_a, closest.normal, get_size(convex));
  if (!is_face_contact)
    append_clipped_contacts(triangle, convex, face_normal, -infinity<double>, query_.margin, scratch_);
  if (!is_separated && scratch_.empty())
    append_manifold(triangle, convex,
                    measure_along_normal(triangle, shrink(convex), face_normal, closest.point_a),
                    query_.margin, false, scratch_);
  if (!is_face_contact && !is_edge_contact) {
    // A shape that only grazes an edge, as a peg does the rim of its hole, can extend far behind the face.
    // It can penetrate only by as much as it was shrunk, which for a thin shape depends on the direction.
    const auto get_extent = [&](const Convex& shape) { return shape.compute_extent(-face_normal); };
    if (scratch_.empty() || !is_separated) return;
    const double max_depth = 2 * (convex.radius + get_extent(convex) - get_extent(shrink(convex)));
    std::erase_if(scratch_, [&](const Contact& contact) { return contact.depth > max_depth; });
    return;
  }

  // While an edge is closest, the shape can still swing a vertex onto the face, but cannot be penetrating it.
  std::erase_if(scratch_, [](const Contact& contact) { return contact.depth > 0; });
  const CoreDistance exact = measure_along_normal(triangle, convex, closest.normal, closest.point_a);
  const double separation = exact.distance - convex.radius;
  if (separation <= query_.margin) append_manifold(triangle, convex, exact, query_.margin, false, scratch_);
  if (is_face_contact && query_.includes_rocking_points)
    add_rocking_points(triangle, convex, closest.normal, 1);
  // Only a plane that the shape reaches can hide other triangles from it.
  if (is_face_contact && separation < query_.near_margin)
    face_planes_.push_back({closest.normal, closest.point_a, approach.fraction});
}

void ContactGenerator::collide_triangle(const TransformedShape& mesh, int mesh_side,
                                        const Candidate& candidate, const Convex& convex) {
  const Convex& triangle = candidate.triangle;
  const glm::dvec3 translation = get_translation(mesh_side);
  const double max_contact_distance = convex.radius + get_max_shrinkage(convex);
  Approach approach{candidate.closest};
  const CoreDistance& closest = approach.closest;

  if (closest.distance > 1e-6 &&
      is_crossing(closest.distance - max_contact_distance, closest.normal, translation)) {
    // The edges of a triangle behind a face plane cannot be hit. Only its face can add to that plane's
    // support.
    if (const FacePlane* occluder = find_occluder(triangle)) {
      const Convex moved = convex.translated(occluder->fraction * translation);
      const glm::dvec3 face_normal = compute_facing_normal(triangle, mesh_side, moved);
      if (glm::dot(face_normal, occluder->normal) > 0.5)
        append_clipped_contacts(triangle, moved, face_normal, -infinity<double>, query_.margin, scratch_);
      return commit(mesh_side, occluder->fraction, true);
    }
    approach = find_approach(triangle, convex, translation, closest);
  }
  if (closest.distance > max_contact_distance + query_.margin) return;
  if (collide_at_seam(triangle, mesh_side, convex, approach))
    return commit(mesh_side, approach.fraction, true);

  const Convex moved = convex.translated(approach.fraction * translation);
  const glm::dvec3 face_normal = compute_facing_normal(triangle, mesh_side, moved);
  if (convex.core != Convex::Core::point) {
    add_clipped_contacts(mesh, triangle, moved, face_normal, approach);
  } else if (find_occluder(Convex::sphere(closest.point_a)) == nullptr) {
    // A sphere in front of a plane cannot touch a point behind it.
    add_sphere_contact(mesh, triangle, moved, face_normal, approach,
                       &candidate == candidates_.data() && approach.fraction == 0);
  }
  if (approach.is_hit && scratch_.empty())
    return collide_concave_face(triangle, mesh_side, closest.point_a, convex);
  commit(mesh_side, approach.fraction, true);
}

void ContactGenerator::collide_mesh(const TransformedShape& mesh, int mesh_side,
                                    std::span<const std::uint32_t> slots, const Convex& convex) {
  const ContactRange range = get_contact_range(convex, 1 - mesh_side);
  const glm::dvec3 previous_normal = (mesh_side == 0 ? 1.0 : -1.0) * query_.normal_hint;
  if (query_.support_planes.empty() &&
      append_smooth_contacts(
          {mesh, slots, convex, range.translation, range.margin, get_max_shrinkage(convex), previous_normal},
          scratch_))
    return commit(mesh_side, 0, true);

  const Convex inner = shrink(convex);
  const double limit =
      convex.radius + range.margin + get_max_shrinkage(convex) + glm::length(range.translation);
  // Whether `convex` can come near the plane through `point` with the unit `normal`.
  const auto is_plane_in_range = [&](const glm::dvec3& normal, const glm::dvec3& point) {
    return -convex.compute_extent(-normal) - glm::dot(point, normal) <= range.get_max_separation(normal);
  };
  candidates_.clear();
  for (const std::uint32_t slot : slots) {
    const Convex triangle = mesh.data->primitive(slot).transformed(mesh.to_world);
    const glm::dvec3 normal = compute_facing_normal(triangle, mesh_side, convex);
    if (normal == glm::dvec3(0) || !is_plane_in_range(normal, triangle.points[0])) continue;
    const CoreDistance closest = compute_core_distance(triangle, inner, limit, &normal);
    const bool is_in_range = closest.distance <= 1e-6 || (closest.distance <= limit &&
                                                          is_plane_in_range(closest.normal, closest.point_a));
    if (is_in_range) candidates_.emplace_back(triangle, closest);
  }
  std::ranges::sort(candidates_, {}, [](const Candidate& candidate) { return candidate.closest.distance; });
  face_planes_.clear();
  for (const Candidate& candidate : candidates_) collide_triangle(mesh, mesh_side, candidate, convex);
}

}  // namespace orrery::detail::physics
