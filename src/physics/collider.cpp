// Builds a collider's mass properties, body frame and bounding volumes from its parts.
#include <orrery/bounds.hpp>
#include <orrery/cover/fit.hpp>

#include "cover/hull_moments.hpp"
#include "cover/shell_moments.hpp"
#include "physics/collider_data.hpp"
#include "physics/mass.hpp"
#include "physics/validate.hpp"

namespace orrery {

using namespace detail;
using namespace detail::physics;

namespace {

/// The valid range of a collider's bounding radius, in metres.
constexpr Interval collider_radius_range = Interval::closed(5e-7, 1e8);
/// The lower bound on a principal moment of inertia, as a fraction of the largest. Below it, floats cannot
/// resolve a thin rod's rotation about its own axis together with its other motion.
constexpr double min_inertia_ratio = 1e-5;
/// Principal moments of inertia that differ by less than this fraction are treated as equal.
constexpr double symmetry_tolerance = 1e-4;

DSphere transform_sphere(const DSphere& sphere, const Similarity& transform) {
  return {transform(sphere.center), transform.scale * sphere.radius};
}

/// Returns the axis of `part` in its collider's space, if it is a capsule or a cylinder.
std::optional<glm::dvec3> find_symmetry_axis(const Collider::Part& part) {
  const TransformedShape shape(part.shape, part.at);
  if (shape.data->has_bvh()) return std::nullopt;
  const Convex convex = shape.data->convex.transformed(shape.to_world);
  if (convex.core == Convex::Core::cylinder) return convex.axes[1];
  if (convex.core != Convex::Core::segment) return std::nullopt;
  return shape.to_world.rotation *
         glm::normalize(shape.data->convex.points[1] - shape.data->convex.points[0]);
}

/// Returns the principal axes of `inertia`, in the order that ColliderData describes.
glm::dmat3 compute_ordered_axes(const glm::dmat3& inertia) {
  const glm::dmat3 principal_axes = compute_principal_axes(inertia);
  std::array axes{principal_axes[0], principal_axes[1], principal_axes[2]};
  const auto compute_moment = [&](const glm::dvec3& axis) { return glm::dot(axis, inertia * axis); };
  std::ranges::stable_sort(axes, {}, compute_moment);
  const bool is_oblate = compute_moment(axes[0]) + compute_moment(axes[2]) > 2 * compute_moment(axes[1]);
  const glm::dvec3& x_axis = axes[is_oblate ? 2 : 0];
  return {x_axis, axes[1], glm::cross(x_axis, axes[1])};
}

/// Sets the body frame, the radii of gyration and the symmetries of `data` from its parts and its mass
/// properties, and returns the frame's axes. Without a volume, it changes nothing and returns the identity.
glm::dmat3 set_principal_frame(ColliderData& data) {
  const auto& [volume, center, inertia] = data.mass;
  if (!(volume > 0)) return glm::dmat3(1);
  glm::dmat3 axes = compute_ordered_axes(inertia);
  if (data.parts.size() == 1 && data.parts[0].shape.kind() == Shape::Kind::sphere) {
    axes = glm::dmat3(1);
    data.shape_symmetry = Symmetry::spherical;
  } else if (const std::optional<glm::dvec3> axis = find_symmetry_axis(data.parts[0]);
             axis && data.parts.size() == 1) {
    axes = {*axis, perpendicular(*axis), glm::cross(*axis, perpendicular(*axis))};
    data.shape_symmetry = Symmetry::axial;
  }
  data.center = center;
  data.axes = glm::quat_cast(axes);

  const glm::dmat3 diagonal = glm::transpose(axes) * inertia * axes / volume;
  glm::dvec3 moments(diagonal[0][0], diagonal[1][1], diagonal[2][2]);
  if (std::abs(moments.z - moments.y) < symmetry_tolerance * moments.y) {
    const bool is_isotropic = std::abs(moments.x - moments.y) < symmetry_tolerance * moments.y;
    data.inertia_symmetry = is_isotropic ? Symmetry::spherical : Symmetry::axial;
    moments = {is_isotropic ? moments.y : moments.x, moments.y, moments.y};
  }
  data.gyration_radii = glm::sqrt(glm::max(moments, min_inertia_ratio * max_component(moments)));
  return axes;
}

/// Transforms `part` into the body frame, whose axes are `axes`, and appends it to `data.children`. Updates
/// the core sphere of `data`.
void add_child(ColliderData& data, const Collider::Part& part, const glm::dmat3& axes) {
  TransformedShape child(part.shape, part.at);
  Similarity& to_body = child.to_world;
  to_body = {glm::transpose(axes) * to_body.rotation, (to_body.translation - data.center) * axes,
             to_body.scale};
  child.is_rotated = to_body.rotation != glm::dmat3(1);
  const DSphere bounds = transform_sphere(child.data->bounds, to_body);
  const DSphere core = transform_sphere(compute_inner_sphere(*child.data), to_body);
  data.children.push_back({child, child.data->convex.transformed(to_body), bounds, core});
  if (core.radius > data.core.radius) data.core = core;

  // This keeps the cost out of the first step with a contact.
  if (child.data->kind == Shape::Kind::mesh) get_creases(*child.data);
}

/// Returns the bounding box of `child` in the body frame.
Box compute_child_box(const ColliderData::Child& child) {
  const auto& [center, axes, half_extents, radius] = child.shape.data->box;
  const Convex convex =
      child.shape.data->has_bvh()
          ? Convex{Convex::Core::box, radius + 1e-5, {center, half_extents}, axes}.transformed(
                child.shape.to_world)
          : child.convex;
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.min[axis] = -convex.compute_extent(-glm::dmat3(1)[axis]);
    box.max[axis] = convex.compute_extent(glm::dmat3(1)[axis]);
  }
  return box;
}

/// Builds a collider from `parts`. Errors refer to the parameter `name`. `mass_override`, if set, replaces
/// the mass properties of the parts.
std::shared_ptr<const ColliderData> make_collider_data(
    const char* name, std::span<const Collider::Part> parts,
    const std::optional<MassProperties>& mass_override = {}) {
  validate_range("parts.size()", parts.size(), Interval::closed(1, Collider::max_parts));
  auto data = std::make_shared<ColliderData>();
  data->parts.assign(parts.begin(), parts.end());
  const auto get_kind = [](const Collider::Part& part) { return part.shape.kind(); };
  data->has_mesh = std::ranges::contains(parts, Shape::Kind::mesh, get_kind);
  data->has_hull = std::ranges::contains(parts, Shape::Kind::hull, get_kind);
  data->center = parts[0].shape.bounds(parts[0].at).center;
  if (!coordinate_range.contains(max_abs(data->center))) {
    throw_error("the centre of {} must be {} in every component, got {}", name,
                describe_range(coordinate_range, "m"), format_vector(data->center));
  }
  if (!data->has_mesh) data->mass = mass_override ? *mass_override : compute_mass_properties(parts);

  const glm::dmat3 axes = set_principal_frame(*data);
  double radius = 0;
  double max_child_radius = 0;
  std::vector<Box> child_boxes;
  for (const Collider::Part& part : parts) {
    add_child(*data, part, axes);
    data->box.extend(child_boxes.emplace_back(compute_child_box(data->children.back())));
    const DSphere& bounds = data->children.back().bounds;
    radius = std::max(radius, glm::length(bounds.center) + bounds.radius);
    max_child_radius = std::max(max_child_radius, bounds.radius);
  }
  if (!collider_radius_range.contains(radius)) {
    throw_error("the bounding radius of {} must be {}, got {}", name,
                describe_range(collider_radius_range, "m"), radius);
  }
  data->child_boxes = ChildTree(std::move(child_boxes));
  data->is_convex = parts.size() == 1 && !data->children[0].shape.data->has_bvh();
  data->radius = static_cast<float>(radius);
  data->feature_size = static_cast<float>(std::clamp(max_child_radius, radius / 64, radius));
  data->thickness = static_cast<float>(data->core.radius > 0 ? data->core.radius : radius);
  return data;
}

/// Builds a compound of `hulls`, with the mass properties of `triangles`, or of their union if that is null.
std::shared_ptr<const ColliderData> make_hull_collider_data(std::span<const ConvexHull> hulls,
                                                            const TriangleView* triangles) {
  validate_range("hulls.size()", hulls.size(), Interval::closed(1, Collider::max_parts));
  std::vector<Shape> shapes;
  std::vector<Collider::Part> parts;
  for (const ConvexHull& hull : hulls) parts.push_back({shapes.emplace_back(Shape::hull(hull.vertices))});
  const glm::dvec3 origin = shapes[0].bounds().center;
  const Moments moments = triangles != nullptr
                              ? detail::cover::compute_decomposed_moments(shapes, *triangles, origin)
                              : detail::cover::compute_hull_union_moments(shapes, origin);
  return make_collider_data("hulls", parts, to_mass_properties(moments, origin));
}

}  // namespace

Collider::Collider(const Shape& shape) : Collider(make_collider_data("shape", std::array{Part{shape}})) {}
Collider::Collider(std::span<const Part> parts) : Collider(make_collider_data("parts", parts)) {}

Collider Collider::decomposing(const TriangleView& triangles, const CoverGoal& goal) {
  return from_hulls(decompose_convex(triangles, goal).hulls, triangles);
}

Collider Collider::from_hulls(std::span<const ConvexHull> hulls) {
  return Collider(make_hull_collider_data(hulls, nullptr));
}

Collider Collider::from_hulls(std::span<const ConvexHull> hulls, const TriangleView& triangles) {
  return Collider(make_hull_collider_data(hulls, &triangles));
}

Collider Collider::covering(const TriangleView& triangles, std::size_t sphere_count) {
  validate_range("sphere_count", sphere_count, Interval::closed(1, max_cover_spheres));
  const std::array cover_parts{
      Part{Shape::spheres(orrery::cover(triangles, {.count = sphere_count}, {.effort = 0.25}).spheres)}};
  const MassProperties cover_mass = compute_mass_properties(cover_parts);
  if (const auto shell = detail::cover::compute_shell_moments(triangles, cover_mass.center))
    return Collider(
        make_collider_data("triangles", cover_parts, to_mass_properties(*shell, cover_mass.center)));
  const Moments mesh_moments = compute_moments_about(Shape::mesh(triangles), {}, cover_mass.center);
  const MassProperties mass = is_plausible_solid(mesh_moments, cover_mass.volume)
                                  ? to_mass_properties(mesh_moments, cover_mass.center)
                                  : cover_mass;
  return Collider(make_collider_data("triangles", cover_parts, mass));
}

Collider Collider::transformed(const Transform& transform) const {
  // The query validates `transform`.
  static_cast<void>(data_->parts[0].shape.bounds(transform));
  const Transform normalized{transform.position, glm::normalize(transform.rotation), transform.scale};
  std::vector<Part> parts = data_->parts;
  for (Part& part : parts) part.at = transform_part(normalized, part.at);

  const auto& [volume, center, inertia] = data_->mass;
  const glm::dmat3 linear = normalized.scale * glm::mat3_cast(normalized.rotation);
  const double volume_scale = normalized.scale * normalized.scale * normalized.scale;
  const MassProperties mass{volume_scale * volume, normalized(center),
                            volume_scale * (linear * inertia * glm::transpose(linear))};
  return Collider(make_collider_data("the transformed collider", parts, mass));
}

DSphere Collider::bounds() const {
  std::vector<DSphere> part_bounds;
  part_bounds.reserve(data_->parts.size());
  for (const auto& [shape, transform] : data_->parts) part_bounds.push_back(shape.bounds(transform));
  return part_bounds.size() == 1 ? part_bounds[0] : enclosing_sphere(part_bounds);
}

std::span<const Collider::Part> Collider::parts() const { return data_->parts; }
const MassProperties& Collider::mass() const { return data_->mass; }

}  // namespace orrery
