#include "scene/pick_triangles.hpp"

#include "assets/image/texel_index.hpp"
#include "geometry/projected_ray.hpp"

namespace orrery::detail::scene {
namespace {

/// Returns the alpha in [0, 1] of `texture` at `uv`, with its magnification filter.
double sample_alpha(const Texture& texture, const glm::dvec2& uv) {
  const Image& image = *texture.image;
  const Sampler& sampler = texture.sampler;
  const glm::dvec2 position =
      glm::dmat3x2(texture.transform) * glm::dvec3(uv, 1) * glm::dvec2(image.width, image.height);
  if (!std::isfinite(position.x + position.y)) return 1;
  const auto get_alpha = [&](double x, double y) {
    const int column = assets::wrap_texel_index(x, image.width, sampler.wrap_u);
    return image.at(column, assets::wrap_texel_index(y, image.height, sampler.wrap_v)).a / 255.0;
  };
  if (sampler.magnify == Sampler::Filter::nearest)
    return get_alpha(std::floor(position.x), std::floor(position.y));
  const glm::dvec2 corner = glm::floor(position - 0.5);
  const glm::dvec2 fraction = position - 0.5 - corner;
  const auto interpolate_row = [&](double y) {
    return std::lerp(get_alpha(corner.x, y), get_alpha(corner.x + 1, y), fraction.x);
  };
  return std::lerp(interpolate_row(corner.y), interpolate_row(corner.y + 1), fraction.y);
}

/// Whether `material` draws the point of `triangle` that has the barycentric coordinates `weights`.
bool passes_alpha_test(const Mesh& mesh, const Material& material, const glm::uvec3& triangle,
                       const glm::dvec3& weights) {
  // As in alpha_mask.glsl, an alpha that equals the cutoff passes despite rounding.
  constexpr double cutoff_tolerance = 1e-6;
  if (material.alpha == AlphaMode::opaque) return true;
  double alpha = 1;
  if (const auto& colors = mesh.colors; !colors.empty())
    alpha = glm::dot(weights, {colors[triangle.x].a, colors[triangle.y].a, colors[triangle.z].a});
  if (const Texture& map = material.color_map; map && !mesh.uvs.empty()) {
    const auto& uvs = map.uv_set == 1 && !mesh.second_uvs.empty() ? mesh.second_uvs : mesh.uvs;
    alpha *= sample_alpha(map, glm::dmat3x2(uvs[triangle.x], uvs[triangle.y], uvs[triangle.z]) * weights);
  }
  // A blended material's factor is ignored, so that an object that has faded out can still be picked.
  if (material.alpha == AlphaMode::blend) return alpha > 0;
  return alpha * material.color.a + cutoff_tolerance >= material.alpha_cutoff;
}

}  // namespace

std::optional<TriangleHit> pick_triangles(const Mesh& mesh, std::span<const glm::vec3> positions,
                                          const Material& material, DRay ray,
                                          std::optional<std::uint32_t> only_triangle) {
  const ProjectedRay projected_ray(ray);
  std::optional<TriangleHit> nearest;
  const auto test_triangle = [&](std::uint32_t index, const glm::dvec3& a, const glm::dvec3& b,
                                 const glm::dvec3& c) {
    const std::optional<ProjectedRay::Hit> hit = ProjectedRay::intersect_triangle(a, b, c, ray.max_t);
    const glm::uvec3 triangle = mesh.triangles[index];
    if (!hit || !passes_alpha_test(mesh, material, triangle, hit->weights)) return;
    ray.max_t = hit->t;
    const glm::dvec3 first = positions[triangle.x];
    const glm::dvec3 normal =
        glm::cross(glm::dvec3(positions[triangle.y]) - first, glm::dvec3(positions[triangle.z]) - first);
    nearest = {hit->t, glm::dot(normal, ray.direction) > 0 ? -normal : normal, index, hit->weights};
  };

  if (only_triangle) {
    const glm::uvec3 triangle = mesh.triangles[*only_triangle];
    test_triangle(*only_triangle, projected_ray.project_position(positions[triangle.x]),
                  projected_ray.project_position(positions[triangle.y]),
                  projected_ray.project_position(positions[triangle.z]));
    return nearest;
  }
  thread_local std::vector<glm::dvec3> projected;
  projected.clear();
  for (const glm::vec3& position : positions) projected.push_back(projected_ray.project_position(position));
  for (std::uint32_t index = 0; index < mesh.triangles.size(); ++index) {
    const glm::uvec3 triangle = mesh.triangles[index];
    test_triangle(index, projected[triangle.x], projected[triangle.y], projected[triangle.z]);
  }
  return nearest;
}

}  // namespace orrery::detail::scene
