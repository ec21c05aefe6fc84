// The defaults that turn a model file into drawable meshes.
#pragma once

#include <orrery/scene/prefab.hpp>

#include <numeric>

namespace orrery::detail::scene {

/// Reads `file` with its appearance and its animation. If only the animation is invalid, it is omitted with a
/// warning. Otherwise it throws Error as `read_model` does.
Model read_drawable_model(const std::filesystem::path& file);

/// Makes every vertex of `mesh` a point, if it has no primitives.
inline void add_default_points(Mesh& mesh) {
  if (!mesh.triangles.empty() || !mesh.lines.empty() || !mesh.points.empty()) return;
  mesh.points.resize(mesh.positions.size());
  std::ranges::iota(mesh.points, 0U);
}

/// Sets `options.tangents` if `material` has a normal map.
inline void request_tangents(const Material& material, GeometryOptions& options) {
  for (const Texture* map : {&material.clearcoat_normal_map, &material.normal_map}) {
    if (*map) options.tangents = map->uv_set;
  }
}

/// Returns the material for an instance of `mesh` that has none: grey, or white if it has vertex colours. It
/// is double-sided, because a file without materials does not guarantee a winding order.
inline Material make_fallback_material(const Mesh& mesh) {
  return {.color = mesh.colors.empty() ? glm::vec4(0.55F, 0.55F, 0.55F, 1) : glm::vec4(1),
          .double_sided = true};
}

}  // namespace orrery::detail::scene
