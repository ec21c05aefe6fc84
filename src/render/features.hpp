// Shader feature flags: their selection for a material, and the fallbacks for devices with low limits.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/render/renderer.hpp>

#include "render/gl/device_capabilities.hpp"

#include <bit>

namespace orrery::detail::render {

using Features = std::uint64_t;

namespace feature {

/// Each bit is a macro in the GLSL (see shader_sources.cpp). The map bits follow the order of
/// `Material::maps`.
enum : Features {  // NOLINT(performance-enum-size)
  color_map = 1ULL << 0,
  metallic_roughness_map = 1ULL << 1,
  normal_map = 1ULL << 2,
  occlusion_map = 1ULL << 3,
  emissive_map = 1ULL << 4,
  height_map = 1ULL << 5,
  specular_map = 1ULL << 6,
  specular_color_map = 1ULL << 7,
  transmission_map = 1ULL << 8,
  thickness_map = 1ULL << 9,
  clearcoat_map = 1ULL << 10,
  clearcoat_roughness_map = 1ULL << 11,
  clearcoat_normal_map = 1ULL << 12,
  sheen_color_map = 1ULL << 13,
  sheen_roughness_map = 1ULL << 14,
  /// The mipmapped result of the alpha test on the colour map.
  coverage_map = 1ULL << 15,
  parallax_occlusion = 1ULL << 16,
  /// At least one map has a transform or uses the second UV set.
  map_transforms = 1ULL << 17,
  uvs = 1ULL << 18,
  vertex_colors = 1ULL << 19,
  alpha_mask = 1ULL << 20,
  alpha_blend = 1ULL << 21,
  double_sided = 1ULL << 22,
  unlit = 1ULL << 23,
  user_code = 1ULL << 24,
  user_vertex_code = 1ULL << 25,
  /// The program evaluates the material. Without this bit it only writes depth.
  surface = 1ULL << 26,
  emissive = 1ULL << 27,
  /// The index of refraction, specular weight or specular colour is not the default.
  specular = 1ULL << 28,
  transmission = 1ULL << 29,
  volume = 1ULL << 30,
  clearcoat = 1ULL << 31,
  sheen = 1ULL << 32,
  points_or_lines = 1ULL << 33,

  /// The first directional light, whose parameters are in `FrameBlock`.
  main_light = 1ULL << 34,
  main_light_shadow = 1ULL << 35,
  /// There are lights other than the main one, which are read from the cluster lists.
  clustered_lights = 1ULL << 36,
  spot_lights = 1ULL << 37,
  /// A point or spot light casts shadows.
  local_shadows = 1ULL << 38,
  /// A directional light other than the main one casts shadows.
  extra_directional_shadows = 1ULL << 39,
  soft_shadows = 1ULL << 40,
  /// The sky's light comes from the prefiltered atlas.
  environment = 1ULL << 41,
  ambient_occlusion = 1ULL << 42,
  fog = 1ULL << 43,

  orthographic = 1ULL << 44,
  multisample = 1ULL << 45,
  tone_mapping = 1ULL << 46,
  agx = 1ULL << 47,
  /// The program writes the final image: tone-mapped, and encoded as sRGB.
  srgb_output = 1ULL << 48,
  bloom = 1ULL << 49,
  /// The fragment shader computes depth, because the rasteriser's is too coarse at a distance.
  fragment_depth = 1ULL << 50,
  /// Fragments outside the current transparent layer are discarded.
  layer_test = 1ULL << 51,
  /// The pass has no colour attachment.
  depth_only = 1ULL << 52,
  shadow_map = 1ULL << 53,
  /// The pass finds the next transparent layer.
  depth_peeling = 1ULL << 54,
  /// The program is the lighting pass of `DeferredShading`.
  deferred_lighting = 1ULL << 55,
  /// The G-buffer stores positions, which clustered lights, shadows and fog need.
  gbuffer_positions = 1ULL << 56,
  /// The vertices are morphed and skinned.
  deformed = 1ULL << 57,
  /// Samples outside the current slab between two transmissive surfaces are discarded.
  slab_test = 1ULL << 58,
  /// With `depth_peeling`: the pass finds the next transmissive surface at each sample.
  slab_peeling = 1ULL << 59,

  maps = coverage_map - 1,
  /// The maps of glTF's material extensions.
  layer_maps = maps & ~(specular_map - 1),
  layers = specular | transmission | volume | clearcoat | sheen,
  srgb_maps = color_map | emissive_map | specular_color_map | sheen_color_map,
  /// The maps that need tangents.
  normal_maps = normal_map | clearcoat_normal_map,
  shadows = main_light_shadow | local_shadows | extra_directional_shadows,
  /// The features that discard individual samples.
  sample_tests = alpha_mask | layer_test | slab_test | depth_peeling,
  /// The features that convert radiance to the final image.
  output = tone_mapping | agx | srgb_output,
};

}  // namespace feature

/// Returns `features` if `condition` is true, and no features otherwise.
constexpr Features select_features(bool condition, Features features) { return condition ? features : 0; }

/// Whether the program for `features` reads the image behind a transmissive surface.
constexpr bool has_refraction(Features features) {
  return (features & (feature::transmission | feature::depth_only)) == feature::transmission;
}

/// Returns the feature of the tone mapper in `settings`, or none.
inline Features select_tone_mapping(const RenderSettings& settings) {
  return select_features(settings.tone_mapping,
                         settings.tone_mapper == ToneMapper::agx ? feature::agx : feature::tone_mapping);
}

/// Returns the features for `material` on `mesh`, in a pass with the features `pass`. With
/// `feature::points_or_lines` in `pass`, they are for those primitives of `mesh`. Reports each map that the
/// mesh lacks the attributes for.
Features select_features(const Material& material, const Mesh& mesh, Features pass,
                         DeviceCapabilities& capabilities);

/// Returns `requested` without the features that exceed the device's limits, and reports each one dropped.
/// Throws Error if the program does not fit even without all optional features.
Features fit_features_to_device(Features requested, const Shader* shader, DeviceCapabilities& capabilities);

/// Throws Error if the post-processing program for `shader` exceeds the device's limits.
void validate_post_process_limits(const Shader& shader, const DeviceCapabilities& capabilities);

/// Returns the length of the uniform array `orrery_map_transforms`.
inline int count_map_transform_vectors(Features features) {
  return (features & feature::map_transforms) != 0 ? 2 * std::bit_width(features & feature::maps) : 0;
}

}  // namespace orrery::detail::render
