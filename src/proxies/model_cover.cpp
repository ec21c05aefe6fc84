#include <orrery/proxies/model_cover.hpp>

#include "core/assert.hpp"
#include "core/validate.hpp"
#include "proxies/centered_mesh.hpp"

#include <ranges>

namespace orrery {

using namespace detail;
using namespace detail::proxies;

namespace {

/// Returns the triangles of each part of `model`, as three vertices per triangle. `flattened` is the result
/// of `flatten` for `model`. If the parts shared its vertex array, building each part's shape would take time
/// proportional to the whole model.
std::vector<std::vector<glm::vec3>> split_by_part(const Model& model, const Mesh& flattened) {
  std::vector<std::vector<glm::vec3>> part_vertices(model.parts.size());
  std::size_t first_triangle = 0;
  for (const Instance& instance : model.instances) {
    validate_range("Instance::part", instance.part, Interval::right_open(0, model.parts.size()));
    const std::size_t triangle_count = model.meshes[instance.mesh].triangles.size();
    ORRERY_ASSERT(first_triangle + triangle_count <= flattened.triangles.size());
    for (const glm::uvec3& triangle :
         std::span(flattened.triangles).subspan(first_triangle, triangle_count)) {
      for (int i = 0; i < 3; ++i) part_vertices[instance.part].push_back(flattened.positions[triangle[i]]);
    }
    first_triangle += triangle_count;
  }
  return part_vertices;
}

}  // namespace

SphereModel cover(const Model& model, const CoverGoal& goal, const ModelCoverOptions& options) {
  const CenteredMesh centered(model);
  centered.validate_has_triangles();
  std::optional<glm::dvec4> floor = options.floor;
  if (floor) floor->w += glm::dot(glm::dvec3(*floor), centered.origin);
  const double rounding = centered.get_world_rounding();
  const TriangleView all_triangles(centered.mesh.positions, centered.mesh.triangles);

  std::vector<std::vector<glm::vec3>> part_vertices;
  std::vector<CoverPart> parts;
  if (options.separate_parts) {
    part_vertices = split_by_part(model, centered.mesh);
    for (const auto& [vertices, name] : std::views::zip(part_vertices, model.parts)) {
      if (!vertices.empty())
        parts.push_back(
            {.triangles = TriangleView(vertices), .name = name, .floor = floor, .rounding = rounding});
    }
  } else {
    parts.push_back({.triangles = all_triangles, .floor = floor, .rounding = rounding});
  }

  // With several parts, the overshoot is bounded again on the whole model. The two bounds can differ by their
  // 2% tolerance, so the parts' goal is tightened by that much.
  const double overshoot_scale = parts.size() > 1 ? 0.98 : 1;
  const std::vector<Cover> covers =
      orrery::cover(parts, {goal.count, goal.overshoot * overshoot_scale}, options.fit);
  SphereModel result{.overshoot = std::ranges::max(covers, {}, &Cover::overshoot).overshoot};
  if (floor) result.below_floor = std::ranges::max(covers, {}, &Cover::below_floor).below_floor;
  for (const auto& [part, part_cover] : std::views::zip(parts, covers))
    result.groups.push_back({part.name, part_cover.spheres});
  // Measure again on all triangles: a sphere that extends into another part does not overshoot the model.
  if (parts.size() > 1) result.overshoot = measure_overshoot(all_triangles, result.spheres()) + rounding;
  if (goal.overshoot > 0 && result.overshoot > goal.overshoot) {
    throw_error(
        "the parts' spheres extend {} into the model's cavities, more than the requested overshoot of {}; "
        "cover the model without separate parts, or set a count",
        *result.overshoot, goal.overshoot);
  }
  for (SphereModel::Group& group : result.groups) {
    for (DSphere& sphere : group.spheres) sphere.center += centered.origin;
  }
  return result;
}

CoverCheck check_cover(const Model& model, std::span<const DSphere> spheres,
                       const std::function<bool(double)>& progress) {
  const CenteredMesh centered(model);
  centered.validate_has_triangles();
  std::vector<DSphere> centered_spheres(spheres.begin(), spheres.end());
  for (DSphere& sphere : centered_spheres) sphere.center -= centered.origin;
  return check_cover({centered.mesh.positions, centered.mesh.triangles}, centered_spheres, progress);
}

}  // namespace orrery
