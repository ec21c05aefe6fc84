// Ray picking. The sphere index serves as the broad phase, by treating the ray as a frustum of zero width.
#include <orrery/bounds/sphere_ops.hpp>
#include <orrery/collision/shape_queries.hpp>

#include "geometry/validate.hpp"
#include "scene/animation/pick_animated.hpp"
#include "scene/pick_triangles.hpp"

namespace orrery {

using namespace detail;
using namespace detail::scene;

namespace {

/// Returns four side planes that contain `ray`, and a near plane through its origin.
Frustum make_ray_frustum(const DRay& ray) {
  // Moves each plane outward by more than its rounding to float.
  constexpr double relative_padding = 0x1p-21;
  const glm::dvec3 forward = ray.direction / compute_robust_length(ray.direction);
  const glm::dvec3 right = perpendicular(forward);
  const glm::dvec3 up = glm::cross(right, forward);
  const auto make_plane = [&](const glm::vec3& normal) {
    return glm::vec4(normal,
                     -glm::dot(glm::dvec3(normal), ray.origin) + relative_padding * max_abs(ray.origin));
  };
  return {{make_plane(right), make_plane(-right), make_plane(up), make_plane(-up), make_plane(forward)}};
}

/// Returns the `t`, the object-space `normal` and the `triangle` of the nearest hit of `ray` on `batch`.
std::optional<Pick> pick_batch(const BatchTable::Batch& batch, const DRay& ray) {
  const Mesh& mesh = *batch.geometry.mesh();
  if (mesh.triangles.empty()) return std::nullopt;
  const std::optional<Hit> first_hit = raycast(batch.geometry.shape(), {}, ray);
  if (!first_hit) return std::nullopt;
  const Material& material = *batch.material;
  if (material.alpha == AlphaMode::opaque ||
      pick_triangles(mesh, mesh.positions, material, ray, first_hit->piece))
    return Pick{.object = {}, .t = first_hit->t, .normal = first_hit->normal, .triangle = first_hit->piece};
  // A ray that restarted behind the transparent hit would miss the triangles that coincide with it.
  return pick_triangles(mesh, mesh.positions, material, ray).transform([](const TriangleHit& hit) {
    return Pick{.object = {}, .t = hit.t, .normal = hit.normal, .triangle = hit.triangle};
  });
}

}  // namespace

std::optional<Pick> Scene::pick(const DRay& ray) const {
  validate_ray(ray);
  const SceneState& state = *get_updated_state(*this);
  thread_local std::vector<std::uint32_t> index_buffer;
  // The ray parameter at which each bounding sphere is entered, and its node index.
  thread_local std::vector<std::pair<double, std::uint32_t>> candidates;
  candidates.clear();
  for (const std::uint32_t index : state.spheres.cull({make_ray_frustum(ray), {}}, index_buffer)) {
    if (const auto entry_t = raycast(DSphere(state.spheres.get_sphere(index)), ray))
      candidates.emplace_back(*entry_t, index);
  }
  std::ranges::sort(candidates);

  std::optional<Pick> nearest;
  double max_t = ray.max_t;
  for (const auto& [entry_t, index] : candidates) {
    if (entry_t > max_t) break;
    const Affine& transform = state.world_transforms[index];
    const glm::dmat3 to_local = glm::inverse(glm::dmat3(transform.linear));
    if (!is_finite(to_local)) continue;
    // The direction is not renormalised, so `t` has the same meaning in both spaces.
    const DRay local_ray{to_local * (ray.origin - transform.position), to_local * ray.direction, max_t};
    const std::optional<Pick> hit =
        state.find_animated_model(index) == nullptr
            ? pick_batch(state.batches[state.nodes[index].content_index], local_ray)
            : pick_animated(state, index, local_ray);
    if (!hit) continue;
    max_t = hit->t;
    // Normals transform by the inverse transpose, which is a row vector times `to_local`.
    nearest = {state.get_handle(index), hit->t,    ray.at(hit->t), glm::normalize(hit->normal * to_local),
               hit->triangle,           hit->joint};
  }
  return nearest;
}

}  // namespace orrery
