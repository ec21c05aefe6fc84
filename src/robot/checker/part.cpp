#include "robot/checker/part.hpp"

#include <orrery/cover/fit.hpp>

#include "collision/shape/shape_data.hpp"
#include "geometry/validate.hpp"
#include "io/text_scanner.hpp"
#include "robot/checker/narrow_phase.hpp"
#include "robot/link_model.hpp"

#include <tbb/parallel_for.h>

#include <ranges>

namespace orrery::detail::robot {
namespace {

/// The number of spheres that cover a link's mesh, and the maximum for a box.
constexpr std::size_t filter_sphere_count = 12;

/// Sets `part.spheres` from `spheres`, which are in the space of `transform`.
void set_filter_spheres(std::span<const DSphere> spheres, const Transform& transform, Part& part) {
  part.spheres.clear();
  for (const DSphere& sphere : spheres) {
    if (sphere.empty()) continue;
    const glm::vec3 center = transform(sphere.center) - part.bounds.center;
    const auto radius = round_up<float>(sphere.radius * transform.scale);
    const double power = length2(glm::dvec3(center)) - double{radius} * radius;
    part.spheres.push_back({center, radius, static_cast<float>(power / 2)});
  }
  part.typical_radius = std::ranges::max(part.spheres, {}, &FilterSphere::radius).radius;
}

/// Returns the circumscribed spheres of the cells of a grid over `box`, in the box's coordinates.
std::vector<DSphere> cover_box(const FilterBox& box) {
  const glm::dvec3 half_extents = box.half_extents;
  glm::dvec3 counts(1);
  while (true) {
    const glm::dvec3 half_cell = half_extents / counts;
    const int axis =
        half_cell.x >= std::max(half_cell.y, half_cell.z) ? 0 : 1 + int{half_cell.z > half_cell.y};
    if (half_cell[axis] <= box.radius / 4 ||
        counts.x * counts.y * counts.z / counts[axis] * (counts[axis] + 1) > filter_sphere_count)
      break;
    ++counts[axis];
  }
  if (box.is_cylinder && counts.x * counts.z < 4) counts.x = counts.z = 1;
  const glm::dvec3 half_cell = half_extents / counts;
  const bool has_round_cells = box.is_cylinder && counts.x == 1;
  const double radius =
      box.radius + (has_round_cells ? glm::length(glm::dvec2(half_cell)) : glm::length(half_cell));
  std::vector<DSphere> spheres;
  for (int x = 0; x < counts.x; ++x) {
    for (int y = 0; y < counts.y; ++y) {
      for (int z = 0; z < counts.z; ++z)
        spheres.push_back({(2.0 * glm::dvec3(x, y, z) + 1.0) * half_cell - half_extents, radius});
    }
  }
  return spheres;
}

/// Sets `part.box` from the shape's own bounding box, and `part.spheres` to a cover of that box.
void set_filter_box(Part& part) {
  const collision::TransformedShape shape(part.shape, part.transform);
  const collision::OrientedBox& local_box = shape.data->box;
  const Transform box_pose{
      shape.to_world(local_box.center),
      glm::normalize(glm::quat_cast(shape.to_world.rotation * glm::dmat3(local_box.axes)))};
  // The box is stored in floats, and so is its distance from the frame's origin in the filter.
  const double rounding =
      0x1p-20 * (shape.to_world.scale * shape.data->max_radius + glm::length(part.bounds.center));
  const glm::dquat inverse_rotation = glm::conjugate(box_pose.rotation);
  part.box = {inverse_rotation,
              inverse_rotation * (part.bounds.center - box_pose.position),
              glm::dvec3(local_box.half_extents) * shape.to_world.scale,
              round_up<float>(local_box.radius * shape.to_world.scale + rounding),
              part.shape.kind() == Shape::Kind::cylinder,
              !shape.data->has_bvh() && !shape.data->hull};
  set_filter_spheres(cover_box(*part.box), box_pose, part);
  part.typical_overshoot = part.typical_radius / 2;
}

Part make_primitive_part(const Robot::Primitive& primitive, const LinkFrame& link, const CheckerBody& body) {
  const glm::dvec3& size = primitive.size;
  if (primitive.type == Robot::Primitive::Type::box)
    return make_part(Shape::box(size), from_rigid_matrix(primitive.origin), link, body);
  const glm::dvec3 end(0, size.y / 2, 0);
  return make_part(primitive.type == Robot::Primitive::Type::cylinder ? Shape::cylinder(size.x, size.y)
                                                                      : Shape::capsule(-end, end, size.x),
                   from_rigid_matrix(primitive.origin * y_up_to_z_up), link, body);
}

/// Returns the triangles of `link.mesh` that belong to none of its primitives.
std::vector<glm::uvec3> extract_mesh_triangles(const Robot::Link& link) {
  const std::span all_triangles(link.mesh.triangles);
  std::vector<glm::uvec3> triangles;
  std::size_t next = 0;
  for (const Robot::Primitive& primitive : link.primitives) {
    if (primitive.first_triangle < next || primitive.first_triangle > all_triangles.size() ||
        primitive.triangle_count > all_triangles.size() - primitive.first_triangle)
      throw_error("the primitives of the link {} do not match its mesh", quote_for_message(link.name));
    triangles.append_range(all_triangles.subspan(next, primitive.first_triangle - next));
    next = primitive.first_triangle + primitive.triangle_count;
  }
  triangles.append_range(all_triangles.subspan(next));
  return triangles;
}

std::vector<Part> make_exact_parts(const Robot::Link& link, const LinkFrame& frame, const CheckerBody& body,
                                   Interior interior) {
  std::vector<Part> parts;
  if (!link.spheres.empty()) parts.push_back(make_part(Shape::spheres(link.spheres), {}, frame, body));
  if (link.mesh.triangles.empty()) return parts;
  const std::vector<glm::uvec3> triangles = extract_mesh_triangles(link);
  for (const Robot::Primitive& primitive : link.primitives)
    parts.push_back(make_primitive_part(primitive, frame, body));
  if (triangles.empty()) return parts;
  const TriangleView view(link.mesh.positions, triangles);
  Part& part = parts.emplace_back(make_part(Shape::mesh(view, interior), {}, frame, body));
  const auto [spheres, overshoot, below_floor] = cover(view, {.count = filter_sphere_count}, {.effort = 0});
  set_filter_spheres(spheres, part.transform, part);
  part.typical_overshoot = static_cast<float>(overshoot);
  part.box.reset();
  part.proxies = std::make_shared<const MeshProxies>(part.shape, view, spheres);
  return parts;
}

/// Returns the spheres of each link: its own, and its share of `count` spheres that cover the meshes.
std::vector<std::vector<DSphere>> fit_link_spheres(const Robot& robot, std::size_t count) {
  std::vector<CoverPart> meshes;
  for (const Robot::Link& link : robot.links) {
    if (link.mesh.triangles.empty()) continue;
    meshes.push_back({.triangles = {link.mesh.positions, link.mesh.triangles},
                      .name = link.name,
                      .rounding = link.mesh.rounding});
  }
  const std::vector<Cover> covers = meshes.empty() ? std::vector<Cover>() : cover(meshes, {.count = count});
  std::vector<std::vector<DSphere>> link_spheres;
  auto next_cover = covers.begin();
  for (const Robot::Link& link : robot.links) {
    link_spheres.push_back(link.spheres);
    if (!link.mesh.triangles.empty()) link_spheres.back().append_range(next_cover++->spheres);
  }
  return link_spheres;
}

std::vector<Part> make_sphere_parts(std::span<const std::vector<DSphere>> link_spheres,
                                    const KinematicTree& tree) {
  if (link_spheres.size() != tree.links.size()) {
    throw_invalid_argument("CheckerOptions::link_spheres.size()", format_text("0 or {}", tree.links.size()),
                           link_spheres.size());
  }
  std::vector<Part> parts;
  for (std::size_t i = 0; i < link_spheres.size(); ++i) {
    if (std::ranges::all_of(link_spheres[i], &DSphere::empty)) continue;
    Part& part =
        parts.emplace_back(make_part(Shape::spheres(link_spheres[i]), {}, tree.links[i], {.link = i}));
    part.is_sphere_model = !part.box;
  }
  return parts;
}

}  // namespace

Part make_part(const Shape& shape, const Transform& transform, const LinkFrame& link,
               const CheckerBody& body) {
  // The filter squares lengths in floats.
  const DSphere bounds = shape.bounds(transform);
  validate_range("the extent of a shape", max_abs(bounds.center) + bounds.radius, Interval::closed(0, 1e15),
                 "m");
  const Transform normalized{transform.position, glm::normalize(transform.rotation), transform.scale};
  Part part{shape, compose_transforms(link.offset, normalized), link.frame, body};
  part.bounds = shape.bounds(part.transform);
  const std::vector<DSphere> spheres = shape.balls();
  if (!spheres.empty() && spheres.size() <= max_part_spheres) {
    set_filter_spheres(spheres, part.transform, part);
  } else {
    set_filter_box(part);
  }
  return part;
}

std::vector<Part> make_link_parts(const Robot& robot, const KinematicTree& tree,
                                  const CheckerOptions& options) {
  if (!options.link_spheres.empty()) return make_sphere_parts(options.link_spheres, tree);
  if (options.sphere_count != 0)
    return make_sphere_parts(fit_link_spheres(robot, options.sphere_count), tree);
  std::vector<std::vector<Part>> link_parts(robot.links.size());
  tbb::parallel_for(std::size_t{0}, link_parts.size(), [&](std::size_t i) {
    link_parts[i] = make_exact_parts(robot.links[i], tree.links[i], {.link = i}, options.interior);
  });
  return link_parts | std::views::join | std::ranges::to<std::vector>();
}

}  // namespace orrery::detail::robot
