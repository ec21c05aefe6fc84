// Converts Phong and specular-glossiness materials to glTF's metallic-roughness model.
#include "assets/image/image_cache.hpp"
#include "assets/mesh/attributes.hpp"

#include <glm/gtc/color_space.hpp>

namespace orrery::detail::assets {
namespace {

/// The limit on unbounded factors: far above any real emission or scale, and far below overflow in a shader.
constexpr float max_factor = 1e9F;

/// The specular reflectance of a dielectric at normal incidence.
constexpr float dielectric_reflectance = 0.04F;

/// Returns `value` clamped to [min, max], or `fallback` if it is NaN.
float clamp_or(float value, float min, float max, float fallback) {
  return std::isnan(value) ? fallback : std::clamp(value, min, max);
}

template <glm::length_t N>
glm::vec<N, float> clamp_or(glm::vec<N, float> value, float min, float max, float fallback) {
  for (int i = 0; i < N; ++i) value[i] = clamp_or(value[i], min, max, fallback);
  return value;
}

/// Returns a material with the fields that `desc` shares with Material, clamped to their valid ranges.
Material make_base_material(const MaterialDesc& desc, const ImageCache& cache) {
  const MaterialDesc::Layers& layers = desc.layers;
  return {
      .color = clamp_or(desc.color, 0, 1, 1),
      .metallic = clamp_or(desc.metallic, 0, 1, 0),
      .roughness = clamp_or(desc.roughness, 0, 1, 0.5F),
      .emissive = clamp_or(desc.emissive, 0, max_factor, 0),
      .color_map = cache.get_texture(desc.color_map),
      .metallic_roughness_map = cache.get_texture(desc.metallic_roughness_map),
      .normal_map = cache.get_texture(desc.normal_map),
      .occlusion_map = cache.get_texture(desc.occlusion_map),
      .emissive_map = cache.get_texture(desc.emissive_map),
      .height_map = cache.get_texture(desc.height_map),
      .normal_scale = clamp_or(desc.normal_scale, -max_factor, max_factor, 1),
      .occlusion_strength = clamp_or(desc.occlusion_strength, 0, 1, 1),
      .alpha = desc.alpha,
      .alpha_cutoff = clamp_or(desc.alpha_cutoff, 0, max_factor, 0.5F),
      .double_sided = desc.double_sided,
      .unlit = desc.unlit,
      // In KHR_materials_ior, 0 means an infinite index.
      .ior = layers.ior == 0 ? max_factor : clamp_or(layers.ior, 1, max_factor, 1.5F),
      .specular = clamp_or(layers.specular, 0, 1, 1),
      .specular_color = clamp_or(layers.specular_color, 0, max_factor, 1),
      .transmission = clamp_or(layers.transmission, 0, 1, 0),
      .thickness = clamp_or(layers.thickness, 0, max_factor, 0),
      .attenuation_color = clamp_or(layers.attenuation_color, 0, 1, 1),
      .attenuation_distance =
          layers.attenuation_distance > 0 ? layers.attenuation_distance : Material().attenuation_distance,
      .clearcoat = clamp_or(layers.clearcoat, 0, 1, 0),
      .clearcoat_roughness = clamp_or(layers.clearcoat_roughness, 0, 1, 0),
      .clearcoat_normal_scale = clamp_or(layers.clearcoat_normal_scale, -max_factor, max_factor, 1),
      .sheen_color = clamp_or(layers.sheen_color, 0, 1, 0),
      .sheen_roughness = clamp_or(layers.sheen_roughness, 0, 1, 0),
      .specular_map = cache.get_texture(layers.specular_map),
      .specular_color_map = cache.get_texture(layers.specular_color_map),
      .transmission_map = cache.get_texture(layers.transmission_map),
      .thickness_map = cache.get_texture(layers.thickness_map),
      .clearcoat_map = cache.get_texture(layers.clearcoat_map),
      .clearcoat_roughness_map = cache.get_texture(layers.clearcoat_roughness_map),
      .clearcoat_normal_map = cache.get_texture(layers.clearcoat_normal_map),
      .sheen_color_map = cache.get_texture(layers.sheen_color_map),
      .sheen_roughness_map = cache.get_texture(layers.sheen_roughness_map),
  };
}

/// Merges `opacity_map` into the alpha channel of `material.color_map`, and selects the alpha mode.
void apply_opacity_map(Material& material, const Texture& opacity_map, ImageCache& cache) {
  constexpr int opaque_alpha = 255;
  // An opacity map is often the colour map itself, with the opacity in alpha. If its alpha is opaque
  // everywhere, it is a greyscale image.
  const bool uses_alpha_channel = cache.compute_alpha_fraction(opacity_map, 0, opaque_alpha - 1) > 0;
  if (opacity_map.image != material.color_map.image ||
      opacity_map.transform != material.color_map.transform) {
    material.color_map =
        cache.combine({uses_alpha_channel ? "alpha" : "grey alpha", {}}, material.color_map, opacity_map,
                      [&](glm::vec4 color, glm::vec4 mask) {
                        return glm::vec4(glm::vec3(color), uses_alpha_channel ? mask.a : mask.r);
                      });
  }
  if (material.alpha == AlphaMode::blend ||
      cache.compute_alpha_fraction(material.color_map, 0, opaque_alpha - 1) == 0)
    return;
  // Cutouts such as leaves and fences are translucent only along their edges. With AlphaMode::mask they need
  // no sorting, and cast shadows.
  constexpr int alpha_tolerance = 16;
  constexpr double max_edge_fraction = 0.15;
  const double translucent_fraction =
      cache.compute_alpha_fraction(material.color_map, alpha_tolerance, opaque_alpha - alpha_tolerance);
  material.alpha = translucent_fraction < max_edge_fraction ? AlphaMode::mask : AlphaMode::blend;
}

void convert_phong(const MaterialDesc& desc, ImageCache& cache, Material& material) {
  // With a colour map, exporters leave the factor black or at their default grey. Only a factor with a hue is
  // an intended tint.
  const glm::vec3 color(material.color);
  const bool is_grey = max_abs(color - color.r) < 0.01F;
  if (material.color_map && is_grey) material.color = {1, 1, 1, material.color.a};
  if (desc.color_map.image && !material.color_map && color == glm::vec3(0))
    material.color = {glm::vec3(Material().color), material.color.a};
  if (material.emissive_map && material.emissive == glm::vec3(0)) material.emissive = glm::vec3(1);

  if (material.color.a < 1) material.alpha = AlphaMode::blend;
  if (const Texture opacity_map = cache.get_texture(desc.opacity_map))
    apply_opacity_map(material, opacity_map, cache);
  if (const Texture bump = cache.get_texture(desc.bump_map); bump && !material.normal_map)
    material.normal_map = cache.to_normal_map(bump);

  Texture roughness_map = cache.get_texture(desc.roughness_map);
  if (!roughness_map) roughness_map = cache.get_texture(desc.gloss_map);
  const bool is_gloss_map = roughness_map && !cache.get_texture(desc.roughness_map);
  const Texture metallic_map = cache.get_texture(desc.metallic_map);
  if (roughness_map) material.roughness = 1;
  if (metallic_map) material.metallic = 1;
  if (!roughness_map && !metallic_map) return;
  material.metallic_roughness_map = cache.combine(
      {is_gloss_map ? "gloss" : "roughness", {}}, roughness_map, metallic_map,
      [&](glm::vec4 roughness_texel, glm::vec4 metallic_texel) {
        return glm::vec4(1, is_gloss_map ? 1 - roughness_texel.r : roughness_texel.r, metallic_texel.r, 1);
      });
}

/// Returns the base colour in RGB and the metalness in alpha. A base colour c with metalness m has the
/// diffuse colour (1 - m) c and the specular colour 0.04 (1 - m) + m c. This function inverts those
/// equations, exactly if m is 0 or 1.
glm::vec4 solve_color_and_metallic(const glm::vec3& diffuse, const glm::vec3& specular) {
  const float excess = max_component(specular) - dielectric_reflectance;
  if (excess <= 1e-3F) return {diffuse, 0};
  const float metallic = excess / (excess + max_component(diffuse));
  return {glm::clamp(diffuse + specular - dielectric_reflectance * (1 - metallic), 0.0F, 1.0F), metallic};
}

void convert_specular_glossiness(const MaterialDesc& desc, ImageCache& cache, Material& material) {
  const glm::vec4 diffuse = material.color;
  const Texture specular_map = cache.get_texture(desc.specular_map);
  const bool is_map_unreadable = desc.specular_map.image && !specular_map;
  const glm::vec4 specular = is_map_unreadable ? glm::vec4(0, 0, 0, 0.5F) : clamp_or(desc.specular, 0, 1, 1);
  if (!specular_map) {
    const glm::vec4 converted = solve_color_and_metallic(diffuse, specular);
    material.color = {glm::vec3(converted), diffuse.a};
    material.metallic = converted.a;
    material.roughness = 1 - specular.a;
    return;
  }
  const auto convert_texel = [&](glm::vec4 diffuse_texel, glm::vec4 specular_texel) {
    return solve_color_and_metallic(diffuse * srgb_to_linear(diffuse_texel),
                                    specular * srgb_to_linear(specular_texel));
  };
  const std::vector<float> factors{diffuse.r,  diffuse.g,  diffuse.b, specular.r,
                                   specular.g, specular.b, specular.a};
  material.metallic_roughness_map =
      cache.combine({"specular to metallic-roughness", factors}, specular_map, material.color_map,
                    [&](glm::vec4 specular_texel, glm::vec4 diffuse_texel) {
                      return glm::vec4(1, 1 - specular.a * specular_texel.a,
                                       convert_texel(diffuse_texel, specular_texel).a, 1);
                    });
  material.color_map = cache.combine(
      {"specular to base colour", factors}, material.color_map, specular_map,
      [&](glm::vec4 diffuse_texel, glm::vec4 specular_texel) {
        return glm::vec4(glm::convertLinearToSRGB(glm::vec3(convert_texel(diffuse_texel, specular_texel))),
                         diffuse_texel.a);
      });
  material.color = {1, 1, 1, diffuse.a};
  material.metallic = material.roughness = 1;
}

}  // namespace

void convert_materials(const MaterialSet& material_set, Model& model) {
  ImageCache cache(material_set, model.warnings);
  for (const ImageSource& image : material_set.images) {
    if (!image.file.empty()) model.image_files.emplace_back(image.file);
  }
  for (const MaterialDesc& desc : material_set.materials) {
    Material& material = model.materials.emplace_back(make_base_material(desc, cache));
    if (desc.kind == MaterialDesc::Kind::phong) convert_phong(desc, cache, material);
    if (desc.kind == MaterialDesc::Kind::specular_glossiness)
      convert_specular_glossiness(desc, cache, material);
    // A factor that multiplies a map is usually 1. If the map is unreadable, that factor alone would give an
    // emissive, rough metal.
    if (desc.emissive_map.image && !material.emissive_map) material.emissive = glm::vec3(0);
    if (desc.metallic_roughness_map.image && !material.metallic_roughness_map) {
      material.metallic = 0;
      material.roughness = std::min(material.roughness, Material().roughness);
    }
  }
}

}  // namespace orrery::detail::assets
