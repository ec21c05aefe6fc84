#include "render/features.hpp"

#include "core/assert.hpp"
#include "core/format.hpp"
#include "render/frame_block.hpp"

namespace orrery::detail::render {
namespace {

using namespace feature;

/// Clears each feature whose prerequisite is absent, so that identical programs have identical flags.
Features normalize_features(Features flags) {
  const auto require_any = [&](Features prerequisites, Features dependents) {
    flags &= ~select_features((flags & prerequisites) == 0, dependents);
  };
  require_any(uvs, maps);
  require_any(transmission, volume | transmission_map);
  require_any(volume, thickness_map);
  require_any(specular, specular_map | specular_color_map);
  require_any(clearcoat, clearcoat_map | clearcoat_roughness_map | clearcoat_normal_map);
  require_any(sheen, sheen_color_map | sheen_roughness_map);
  require_any(color_map, coverage_map);
  require_any(height_map, parallax_occlusion);
  require_any(parallax_occlusion | sample_tests, multisample);
  require_any(maps, map_transforms);
  require_any(maps | user_code, uvs);
  require_any(clustered_lights, spot_lights | local_shadows | extra_directional_shadows);
  require_any(shadows | shadow_map, soft_shadows);
  return flags;
}

/// Returns the number of vec4 uniforms in `shader.values`.
std::size_t count_user_vectors(const Shader& shader) {
  std::size_t count = 0;
  for (const auto& [name, values] : shader.values) count += values.size();
  return count;
}

/// Returns how much of `limit` the program for `flags` uses. Drivers pack varyings differently, so each
/// varying counts as a full vec4, as does each sampler uniform.
std::size_t compute_usage(int Limits::* limit, Features flags, const Shader* shader) {
  if (limit == &Limits::uniform_block_bytes) return sizeof(FrameBlock);
  if ((flags & surface) == 0) return limit == &Limits::varying_floats ? 4 : 0;
  const auto count_if_any = [&](Features features, std::size_t count) {
    return (flags & features) != 0 ? count : 0;
  };
  if (limit == &Limits::varying_floats)
    return 4 * (3 + std::popcount(flags & (uvs | vertex_colors | volume)) + count_if_any(normal_maps, 1));
  ORRERY_ASSERT(shader != nullptr || (flags & user_code) == 0);
  const bool has_user_code = (flags & user_code) != 0;
  const std::size_t units =
      std::popcount(flags & (maps | coverage_map | local_shadows | environment | ambient_occlusion)) +
      (has_refraction(flags) ? 2 : 0) + count_if_any(depth_peeling, 2) +
      count_if_any(main_light_shadow | extra_directional_shadows, 1) + count_if_any(clustered_lights, 2) +
      count_if_any(layer_test, 3) + count_if_any(slab_test, 2) +
      (has_user_code ? shader->textures.size() : 0);
  if (limit == &Limits::texture_units) return units;
  return 4 * (4 + count_if_any(layers, 5) + count_map_transform_vectors(flags) + units +
              (has_user_code ? count_user_vectors(*shader) : 0));
}

/// Throws Error if the uniforms of `shader` exceed what OpenGL 4.1 guarantees for a vertex shader.
void validate_vertex_limits(const Shader& shader, bool is_deformed) {
  // The instance table takes one of 16 texture units, and one of 256 vectors. Deformation takes two more
  // units, and four more vectors.
  const std::size_t max_vectors = is_deformed ? 251 : 255;
  const std::size_t max_textures = is_deformed ? 13 : 15;
  if (shader.textures.size() > max_textures ||
      count_user_vectors(shader) + shader.textures.size() > max_vectors) {
    throw_error(
        "{}: with vertex_code, a Shader must have at most {} textures and {} values and textures, got {} "
        "textures and {} values",
        shader.file, max_textures, max_vectors, shader.textures.size(), count_user_vectors(shader));
  }
}

/// Returns the features that the factors, modes and shader of `material` need.
Features select_factor_features(const Material& material) {
  const Material defaults;
  const bool has_specular = material.ior != defaults.ior || material.specular != defaults.specular ||
                            material.specular_color != defaults.specular_color || material.specular_map ||
                            material.specular_color_map;
  const bool has_volume = material.transmission > 0 && material.thickness > 0 && !material.unlit;
  const Shader* shader = material.shader.get();
  const bool has_vertex_code = shader != nullptr && !shader->vertex_code.empty();
  // A volume is entered only through its front faces, as in KHR_materials_volume.
  return select_features(material.alpha == AlphaMode::mask, alpha_mask | coverage_map) |
         select_features(material.alpha == AlphaMode::blend, alpha_blend) |
         select_features(material.double_sided && !has_volume, double_sided) |
         select_features(shader != nullptr && !(has_vertex_code && shader->code.empty()), user_code) |
         select_features(has_vertex_code, user_vertex_code) |
         select_features(material.emissive != glm::vec3(0), emissive) |
         select_features(has_specular, specular) | select_features(material.transmission > 0, transmission) |
         select_features(has_volume, volume) | select_features(material.clearcoat > 0, clearcoat) |
         select_features(material.sheen_color != glm::vec3(0), sheen);
}

/// The features that may be dropped to fit a device, least important first, with their names for reports.
constexpr std::array<std::pair<Features, const char*>, 17> optional_features{{
    {layer_maps, "the maps of material extensions"},
    {ambient_occlusion, "ambient occlusion"},
    {occlusion_map, "occlusion maps"},
    {height_map, "parallax"},
    {emissive_map, "emissive maps"},
    {coverage_map, "the coverage maps of cut-outs"},
    {specular | clearcoat | sheen | volume, "specular factors, clearcoat, sheen and volumes"},
    {local_shadows, "the shadows of point and spot lights"},
    {metallic_roughness_map, "metallic-roughness maps"},
    {normal_map, "normal maps"},
    {main_light_shadow | extra_directional_shadows, "the shadows of directional lights"},
    {environment, "image-based lighting"},
    {transmission, "transmission"},
    {vertex_colors, "vertex colours"},
    {clustered_lights, "all lights but the main directional light"},
    {color_map, "colour maps"},
    {uvs, "texture coordinates"},
}};

}  // namespace

Features select_features(const Material& material, const Mesh& mesh, Features pass,
                         DeviceCapabilities& capabilities) {
  Features flags = surface | select_factor_features(material) | (pass & deformed) |
                   select_features(!mesh.uvs.empty(), uvs) |
                   select_features(!mesh.colors.empty(), vertex_colors);
  for (Features bit = 1; const Texture* map : material.maps()) {
    if (*map)
      flags |= bit | select_features(map->uv_set != 0 || map->transform != glm::mat3x2(1), map_transforms);
    bit <<= 1;
  }
  // Parallax and tangents need a triangle. The normals of a mesh with triangles may have been generated, and
  // then mean nothing on its points and lines.
  const bool is_points_or_lines = (pass & points_or_lines) != 0;
  flags &= ~select_features(is_points_or_lines, height_map | normal_maps);
  const bool is_unlit =
      material.unlit || (is_points_or_lines && (mesh.normals.empty() || !mesh.triangles.empty()));
  if ((flags & maps) != 0 && mesh.uvs.empty()) {
    capabilities.report_fallback("left out the maps of a mesh that has no texture coordinates");
  } else if ((flags & normal_maps) != 0 && mesh.tangents.empty()) {
    capabilities.report_fallback("left out the normal map of a mesh that has no tangents");
    flags &= ~normal_maps;
  }
  if ((pass & depth_only) != 0) {
    // A depth-only pass evaluates the material only for its opacity.
    if ((pass & shadow_map) != 0 && (flags & transmission) != 0 && !is_unlit) {
      constexpr Features opacity_features =
          color_map | metallic_roughness_map | transmission | transmission_map | volume | thickness_map;
      return normalize_features((flags & ~((maps | layers) ^ opacity_features)) | pass);
    }
    if ((flags & (alpha_mask | alpha_blend)) == 0 && (pass & depth_peeling) == 0)
      return flags & (double_sided | user_vertex_code | deformed);
    return normalize_features((flags & ~(maps ^ color_map) & ~layers) | unlit | pass);
  }
  pass &= ~select_features(material.parallax != Parallax::occlusion, parallax_occlusion);
  if (!is_unlit) return normalize_features(flags | pass);
  constexpr Features unlit_pass_features = orthographic | multisample | parallax_occlusion | output | fog |
                                           fragment_depth | layer_test | slab_test | points_or_lines;
  return normalize_features((flags & ~(maps ^ color_map ^ height_map) & ~layers) | unlit |
                            (pass & unlit_pass_features));
}

Features fit_features_to_device(Features requested, const Shader* shader, DeviceCapabilities& capabilities) {
  if ((requested & user_vertex_code) != 0) validate_vertex_limits(*shader, (requested & deformed) != 0);
  for (const auto limit : {&Limits::uniform_block_bytes, &Limits::varying_floats, &Limits::texture_units,
                           &Limits::fragment_uniform_floats}) {
    const auto fits = [&](Features flags) {
      return std::cmp_less_equal(compute_usage(limit, flags, shader), capabilities.device.limits.*limit);
    };
    if (fits(requested)) continue;
    Features minimal = requested;
    for (const auto& [features, name] : optional_features) minimal = normalize_features(minimal & ~features);
    if (!fits(minimal)) {
      throw_error("{} does not fit the device: {}", shader == nullptr ? "the minimal shader" : shader->file,
                  capabilities.describe_shortfall(limit, compute_usage(limit, minimal, shader)));
    }
    // Drop all optional features, then restore each that fits, most important first. A feature that does not
    // use this limit is therefore never dropped.
    const std::string reason =
        capabilities.describe_shortfall(limit, compute_usage(limit, requested, shader));
    Features dropped = 0;
    for (const auto& [features, name] : optional_features) dropped |= features;
    for (std::size_t i = optional_features.size(); i-- > 0;) {
      if (fits(normalize_features(requested & ~(dropped ^ optional_features[i].first))))
        dropped ^= optional_features[i].first;
    }
    const Features retained = normalize_features(requested & ~dropped);
    for (const auto& [features, name] : optional_features) {
      if ((requested & ~retained & features) != 0)
        capabilities.report_fallback(format_text("left out {}: {}", name, reason));
    }
    requested = retained;
  }
  return requested;
}

void validate_post_process_limits(const Shader& shader, const DeviceCapabilities& capabilities) {
  const std::size_t units = 2 + shader.textures.size();
  for (const auto& [limit, usage] :
       {std::pair(&Limits::texture_units, units),
        {&Limits::fragment_uniform_floats, 4 * (units + count_user_vectors(shader))}}) {
    if (std::cmp_greater(usage, capabilities.device.limits.*limit))
      throw_error("{} does not fit the device: {}", shader.file,
                  capabilities.describe_shortfall(limit, usage));
  }
}

}  // namespace orrery::detail::render
