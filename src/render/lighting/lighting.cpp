#include "render/lighting/lighting.hpp"

#include <orrery/bounds/sphere_ops.hpp>
#include <orrery/scene/cameras.hpp>

#include "core/assert.hpp"
#include "core/format.hpp"
#include "geometry/numeric.hpp"

namespace orrery::detail::render {
namespace {

/// The illuminance, after exposure, at which a light with infinite range is cut off.
constexpr double cutoff_lux = 1e-3;
/// Mesa's software driver stops a shader's loops after 65,535 iterations in total.
constexpr std::size_t max_lights = 60'000;
constexpr std::size_t max_texels_per_light = 8;

bool is_directional(const Light& light) { return light.type == Light::Type::directional; }

/// Returns the minimal bounding sphere of the volume that a point or spot light reaches within `range`.
DSphere compute_light_bounds(const Light& light, double range) {
  if (light.type != Light::Type::spot) return {light.position, range};
  const double cosine = std::cos(light.outer_angle);
  const double sine = std::sin(light.outer_angle);
  const bool narrow = cosine > sine;
  const double center_distance = narrow ? range / (2 * cosine) : range * cosine;
  return {light.position + center_distance * light.direction, narrow ? center_distance : range * sine};
}

}  // namespace

void Lighting::collect_visible_lights(const Scene& scene, const FrameContext& frame) {
  const Frustum frustum = make_frustum(frame.view_projection, glm::dvec3(0));
  visible_lights_.clear();
  for (const Light& light : scene.lights()) {
    const double power = double{light.intensity} * max_component(light.color) * frame.settings.exposure;
    if (power == 0) continue;
    const bool shadows = light.shadows.value_or(is_directional(light)) && frame.settings.shadow_size > 0;
    if (is_directional(light)) {
      visible_lights_.push_back({&light, {{}, infinity<double>}, 0, power, shadows});
      continue;
    }
    const double range =
        std::min(std::isinf(light.range) ? std::sqrt(power / cutoff_lux) : light.range, 1e18);
    const DSphere sphere = compute_light_bounds(light, range);
    const glm::dvec3 offset = sphere.center - frame.camera.position;
    if (!intersects(frustum, Sphere{offset, round_up<float>(sphere.radius)})) continue;
    visible_lights_.push_back(
        {&light, sphere, range, power / (length2(offset) + range * range / 16), shadows});
  }
  std::ranges::sort(visible_lights_, std::greater(), [](const VisibleLight& visible) {
    return std::tuple(is_directional(*visible.light), is_directional(*visible.light) && visible.shadows,
                      visible.importance, visible.light);
  });
}

bool Lighting::reserve_shadow_maps(const Light& light, const FrameContext& frame,
                                   DeviceCapabilities& capabilities) {
  const ShadowSet& set = is_directional(light) ? directional_shadows : local_shadows;
  const int layers =
      static_cast<int>(set.views.size()) + (is_directional(light) ? 1 : count_local_views(light));
  if (shadowed_count_ >= frame.settings.shadowed_lights) {
    capabilities.report_fallback(format_text(
        "left out the shadows of the weakest lights: shadowed_lights is {}", frame.settings.shadowed_lights));
  } else if (layers > capabilities.device.limits.texture_layers) {
    capabilities.report_fallback("left out the shadows of the weakest lights: " +
                                 capabilities.describe_limit(&Limits::texture_layers));
  } else {
    ++shadowed_count_;
    return true;
  }
  return false;
}

// The texels of a light:
//   0    position and 1 / range^2; for a directional light, direction and -1
//   1    colour, and the layer of the first shadow map or -1
//   2    cone: the attenuation along l is clamp(w + dot(xyz, l), 0, 1)^2
//   3-4  for a local light with shadows: the arguments of `sample_local_shadow`
//   3-7  for a directional light with shadows: the x axis of light space, and four cascades
Features Lighting::pack_light(const VisibleLight& visible, const FrameContext& frame, const DSphere& extent,
                              DeviceCapabilities& capabilities) {
  const Light& light = *visible.light;
  const bool shadows =
      visible.shadows && extent.radius > 0 && reserve_shadow_maps(light, frame, capabilities);
  ShadowSet& set = is_directional(light) ? directional_shadows : local_shadows;
  texels_.emplace_back(is_directional(light) ? glm::dvec4(light.direction, -1)
                                             : glm::dvec4(light.position - frame.camera.position,
                                                          1 / (visible.range * visible.range)));
  texels_.emplace_back(light.color * light.intensity * frame.settings.exposure,
                       shadows ? static_cast<float>(set.views.size()) : -1);
  const bool spot = light.type == Light::Type::spot;
  const double cone_scale = 1 / std::max(0.001F, std::cos(light.inner_angle) - std::cos(light.outer_angle));
  texels_.emplace_back(spot ? cone_scale * glm::dvec4(light.direction, -std::cos(light.outer_angle))
                            : glm::dvec4(0, 0, 0, 1));
  const Features features = select_features(spot, feature::spot_lights);
  if (!shadows) return features;

  if (!is_directional(light)) {
    const double max_distance =
        std::min(visible.range, glm::distance(light.position, extent.center) + extent.radius);
    const std::array<glm::vec4, 2> shadow_texels =
        add_local_views(light, max_distance, frame, set.size, set.views);
    texels_.insert(texels_.end(), shadow_texels.begin(), shadow_texels.end());
    return features | feature::local_shadows;
  }
  const int free_layers = capabilities.device.limits.texture_layers - static_cast<int>(set.views.size());
  if (free_layers < frame.settings.cascades)
    capabilities.report_fallback("used fewer cascades: " +
                                 capabilities.describe_limit(&Limits::texture_layers));
  const Cascades cascades = add_directional_views(light.direction, frame, extent, set.size,
                                                  std::min(free_layers, frame.settings.cascades), set.views);
  texels_.emplace_back(cascades.right, 0);
  texels_.insert(texels_.end(), cascades.boxes.begin(), cascades.boxes.end());
  return feature::extra_directional_shadows;
}

Features Lighting::prepare(const Scene& scene, const FrameContext& frame, DeviceCapabilities& capabilities,
                           FrameBlock& block) {
  collect_visible_lights(scene, frame);
  directional_shadows.views.clear();
  local_shadows.views.clear();
  texels_.clear();
  items_.clear();
  shadowed_count_ = 0;
  DSphere extent;
  if (std::ranges::any_of(visible_lights_, &VisibleLight::shadows)) {
    extent = frame.get_scene_extent(scene);
    directional_shadows.size =
        std::max(capabilities.clamp_to_limit(&Limits::texture_size, frame.settings.shadow_size,
                                             "shrank the shadow maps"),
                 32);
    local_shadows.size = std::max(directional_shadows.size / 4, 32);
    block.shadow_bias.z = 1.0F / static_cast<float>(directional_shadows.size);
    block.shadow_bias.w = 1.0F / static_cast<float>(local_shadows.size);
  }

  Features features = select_features(frame.settings.soft_shadows, feature::soft_shadows);
  std::span<const VisibleLight> clustered = visible_lights_;
  if (!clustered.empty() && is_directional(*clustered[0].light)) {
    const bool shadows = pack_light(clustered[0], frame, extent, capabilities) != 0;
    features |= feature::main_light | select_features(shadows, feature::main_light_shadow);
    ORRERY_ASSERT(texels_.size() <= max_texels_per_light);
    texels_.resize(max_texels_per_light);
    block.main_light_direction = texels_[0];
    block.main_light_color = texels_[1];
    block.main_light_right = texels_[3];
    std::copy_n(&texels_[4], max_cascades, block.main_light_cascades.begin());
    texels_.clear();
    clustered = clustered.subspan(1);
  }

  const auto max_texels = static_cast<std::size_t>(std::max(capabilities.device.limits.buffer_texels, 0));
  const glm::dmat3 to_camera(frame.to_world({1, 0, 0}), frame.to_world({0, 1, 0}),
                             frame.to_world({0, 0, -1}));
  for (const VisibleLight& visible : clustered) {
    if (items_.size() == max_lights ||
        texels_.size() + (visible.shadows ? max_texels_per_light : 3) > max_texels) {
      capabilities.report_fallback("left out the weakest lights: " +
                                   (items_.size() == max_lights
                                        ? "a view holds 60,000"
                                        : capabilities.describe_limit(&Limits::buffer_texels)));
      visible_lights_.resize(&visible - visible_lights_.data());
      break;
    }
    items_.push_back({(visible.sphere.center - frame.camera.position) * to_camera,
                      round_up<float>(visible.sphere.radius), static_cast<std::uint32_t>(texels_.size())});
    features |= feature::clustered_lights | pack_light(visible, frame, extent, capabilities);
  }
  if (!items_.empty()) clusters_.assign(items_, frame, max_texels, block);
  return features;
}

}  // namespace orrery::detail::render
