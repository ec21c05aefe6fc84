// Valient, "Stable rendering of cascaded shadow maps", ShaderX6, 2008. Each cascade is fitted to a sphere,
// whose radius is invariant under camera rotation, and is snapped to whole texels, so shadow edges do not
// shimmer.
#include "render/lighting/shadow_views.hpp"

#include <orrery/scene/cameras.hpp>

#include "core/assert.hpp"
#include "geometry/numeric.hpp"

#include <glm/gtc/matrix_transform.hpp>

namespace orrery::detail::render {
namespace {

/// Rounds `value` up to the next integer power of 2^(1 / `steps`).
double round_up_geometric(double value, double steps = 1) {
  return std::exp2(std::ceil(steps * std::log2(value)) / steps);
}

/// Returns a bounding sphere of the camera's view volume between the depths `from` and `to`.
DSphere compute_slice_bounds(const FrameContext& frame, double from, double to) {
  const double diagonal_scale = std::hypot(1, frame.aspect());
  const double near_radius = diagonal_scale * frame.half_height(from);
  const double far_radius = diagonal_scale * frame.half_height(to);
  const double depth = std::min(
      to, (from + to) / 2 + (far_radius - near_radius) * (far_radius + near_radius) / (2 * (to - from)));
  return {frame.camera.position + frame.to_world({0, 0, -depth}), std::hypot(to - depth, far_radius)};
}

struct Splits {
  std::array<double, max_cascades + 1> depths;
  int count;
};

/// Returns split depths that cover the depth range of `extent`. They are quantised, so they seldom change.
Splits compute_splits(const FrameContext& frame, const DSphere& extent, int max_count) {
  const Camera& camera = frame.camera;
  const double center_distance = glm::distance(extent.center, camera.position);
  const double farthest =
      std::min({center_distance + extent.radius, camera.z_far, frame.settings.shadow_distance});
  ORRERY_ASSERT(max_count >= 1 && max_count <= max_cascades);
  Splits splits{};
  if (!frame.is_perspective()) {
    const double step = camera.orthographic_height;
    const double nearest =
        glm::dot(extent.center - camera.position, frame.to_world({0, 0, -1})) - extent.radius;
    const double from = step * std::floor(std::max(nearest, camera.z_near) / step);
    const double steps = std::max(std::ceil((farthest - from) / step), 1.0);
    splits.count = static_cast<int>(std::min<double>(steps, max_count));
    for (int i = 0; i <= splits.count; ++i) splits.depths[i] = from + steps * step * i / splits.count;
    return splits;
  }
  const double nearest =
      (center_distance - extent.radius) / std::hypot(1, frame.half_height(1) * std::hypot(1, frame.aspect()));
  const double from = round_up_geometric(std::max(nearest, camera.z_near)) / 2;
  const double to = std::max(round_up_geometric(farthest), 2 * from);
  // Little geometry is close to the near plane, so the first cascade is extended.
  const double ratio = to / std::clamp(round_up_geometric(16 * camera.z_near), from, to / 2);
  splits.count = std::min(static_cast<int>(std::ceil(std::log2(ratio))), max_count);
  splits.depths[0] = from;
  for (int i = 1; i <= splits.count; ++i)
    splits.depths[i] = to * std::pow(ratio, static_cast<double>(i) / splits.count - 1);
  return splits;
}

/// Returns the volume of the casters whose shadows can fall within `margin` of the camera's view. It is
/// bounded by each side plane through which the light leaves the view, and by each silhouette edge extruded
/// along `direction`.
Frustum make_caster_frustum(const FrameContext& frame, const glm::dvec3& direction, double margin) {
  const glm::dmat4 rows = glm::transpose(frame.view_projection);
  std::array sides{rows[3] + rows[0], rows[3] + rows[1], rows[3] - rows[0], rows[3] - rows[1]};
  for (glm::dvec4& side : sides) {
    side /= glm::length(glm::dvec3(side));
    side.w += margin - glm::dot(glm::dvec3(side), frame.camera.position);
  }
  Frustum casters;
  std::size_t count = 0;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const glm::dvec4& a = sides[i];
    const glm::dvec4& b = sides[(i + 1) % sides.size()];
    const double into_a = glm::dot(glm::dvec3(a), direction);
    const double into_b = glm::dot(glm::dvec3(b), direction);
    if (into_a <= 0) casters.planes[count++] = a;
    if (into_a * into_b >= 0) continue;
    const glm::dvec4 between = std::abs(into_b) * a + std::abs(into_a) * b;
    casters.planes[count++] = between / glm::length(glm::dvec3(between));
  }
  return casters;
}

/// Returns the view matrix that looks along `axis`. Its rows are `right`, up and backward.
glm::dmat4 make_view_rotation(const glm::dvec3& axis, const glm::dvec3& right) {
  return {glm::transpose(glm::dmat3(right, glm::cross(right, axis), -axis))};
}

}  // namespace

Cascades add_directional_views(const glm::dvec3& direction, const FrameContext& frame, const DSphere& extent,
                               int size, int max_count, std::vector<ShadowView>& views) {
  // A horizontal x axis keeps the texel grid from spinning as the light direction changes.
  const glm::dvec3 horizontal(-direction.z, 0, direction.x);
  const glm::dvec3 right =
      length2(horizontal) > 1e-12 ? glm::normalize(horizontal) : perpendicular(direction);
  const glm::dmat3 axes(right, glm::cross(right, direction), direction);
  Cascades cascades{right, {}};
  const Splits splits = compute_splits(frame, extent, max_count);
  for (int i = 0; i < splits.count; ++i) {
    const DSphere slice = compute_slice_bounds(frame, splits.depths[i], splits.depths[i + 1]);
    const bool covers_scene = extent.radius <= slice.radius;
    // The shader leaves a border of five texels.
    const double radius = round_up_geometric((covers_scene ? extent : slice).radius / (1 - 12.0 / size), 8);
    const double texel = 2 * radius / size;
    const glm::dvec3 center = glm::round((covers_scene ? extent : slice).center * axes / texel) * texel;
    std::fill(cascades.boxes.begin() + i, cascades.boxes.end(),
              glm::vec4(center - frame.camera.position * axes, 1 / radius));

    const glm::dmat4 matrix =
        glm::ortho(-radius, radius, -radius, radius, -radius, radius) * make_view_rotation(direction, right);
    View view{axes * center, make_frustum(matrix, axes * center),
              texel * std::min(frame.settings.detail_error, 0.4F), 0, true};
    // No near plane: casters may be at any distance toward the light, and their depth is clamped.
    view.frustum.planes[4] = glm::vec4(0);
    // The margin bounds how far `compute_shadow_offset` and the filter move a lookup within the cascade.
    const double depth = glm::distance(view.eye, frame.camera.position) + 2 * radius;
    const double pixel = 2 * frame.half_height(depth) / frame.size.y;
    view.second_frustum =
        make_caster_frustum(frame, direction, 8 * texel + frame.settings.detail_error * pixel);
    views.push_back({matrix, view});
    if (covers_scene) break;
  }
  return cascades;
}

int count_local_views(const Light& light) {
  return light.type == Light::Type::spot && light.outer_angle <= 1 ? 1 : 6;
}

std::array<glm::vec4, 2> add_local_views(const Light& light, double max_distance, const FrameContext& frame,
                                         int size, std::vector<ShadowView>& views) {
  const bool single = count_local_views(light) == 1;
  const double zoom = (1 - 12.0 / size) / (single ? std::tan(std::max(light.outer_angle, 0.01F)) : 1);
  // With this near plane, one step of 24-bit depth at `max_distance` is an eighth of a texel.
  const double z_near = max_distance * size * zoom * 0x1p-22;
  const glm::dmat4 projection = glm::infinitePerspective(2 * std::atan(1 / zoom), 1.0, z_near);
  const auto add = [&](const glm::dvec3& axis, const glm::dvec3& right) {
    const glm::dmat4 matrix = projection * make_view_rotation(axis, right);
    View view{light.position, make_frustum(matrix, light.position), 0,
              std::min(frame.settings.detail_error, 0.4F) / (zoom * size), true};
    view.frustum.planes[4] = glm::vec4(0);
    view.frustum.planes[5] = {-axis, glm::dot(axis, light.position) + max_distance};
    views.push_back({matrix, view});
  };
  if (single) {
    add(light.direction, perpendicular(light.direction));
    return {glm::vec4(perpendicular(light.direction), zoom), glm::vec4(light.direction, z_near)};
  }
  for (int face = 0; face < 6; ++face) {
    const glm::dvec3 axis = glm::dmat3(face % 2 == 0 ? 1 : -1)[face / 2];
    add(axis, {axis.y, axis.z, axis.x});
  }
  return {glm::vec4(0, 0, 0, zoom), glm::vec4(0, 0, 0, z_near)};
}

}  // namespace orrery::detail::render
