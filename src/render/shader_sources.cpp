#include "render/shader_sources.hpp"

#include "core/assert.hpp"
#include "core/format.hpp"

#include <array>
#include <bit>

namespace orrery::detail::render {
namespace {

// The files must be ASCII: GLSL 4.10 allows nothing else, even in comments.
// NOLINTBEGIN(modernize-avoid-c-arrays): the size of each array is deduced from its file
constexpr char common_glsl[] = {
#embed "shaders/common.glsl"
    , 0};
constexpr char alpha_mask_glsl[] = {
#embed "shaders/alpha_mask.glsl"
    , 0};
constexpr char brdf_glsl[] = {
#embed "shaders/brdf.glsl"
    , 0};
constexpr char deformation_glsl[] = {
#embed "shaders/deformation.glsl"
    , 0};
constexpr char environment_glsl[] = {
#embed "shaders/environment.glsl"
    , 0};
constexpr char layers_glsl[] = {
#embed "shaders/layers.glsl"
    , 0};
constexpr char lighting_glsl[] = {
#embed "shaders/lighting.glsl"
    , 0};
constexpr char material_layers_glsl[] = {
#embed "shaders/material_layers.glsl"
    , 0};
constexpr char refraction_glsl[] = {
#embed "shaders/refraction.glsl"
    , 0};
constexpr char surface_inputs_glsl[] = {
#embed "shaders/surface_inputs.glsl"
    , 0};
constexpr char translucent_shadow_glsl[] = {
#embed "shaders/translucent_shadow.glsl"
    , 0};
constexpr char ambient_occlusion_frag[] = {
#embed "shaders/ambient_occlusion.frag"
    , 0};
constexpr char ambient_occlusion_blur_frag[] = {
#embed "shaders/ambient_occlusion_blur.frag"
    , 0};
constexpr char backdrop_vert[] = {
#embed "shaders/backdrop.vert"
    , 0};
constexpr char backdrop_frag[] = {
#embed "shaders/backdrop.frag"
    , 0};
constexpr char bloom_frag[] = {
#embed "shaders/bloom.frag"
    , 0};
constexpr char copy_frag[] = {
#embed "shaders/copy.frag"
    , 0};
constexpr char debug_line_vert[] = {
#embed "shaders/debug_line.vert"
    , 0};
constexpr char debug_line_frag[] = {
#embed "shaders/debug_line.frag"
    , 0};
constexpr char deferred_frag[] = {
#embed "shaders/deferred.frag"
    , 0};
constexpr char farthest_depth_frag[] = {
#embed "shaders/farthest_depth.frag"
    , 0};
constexpr char fullscreen_vert[] = {
#embed "shaders/fullscreen.vert"
    , 0};
constexpr char gbuffer_frag[] = {
#embed "shaders/gbuffer.frag"
    , 0};
constexpr char post_process_frag[] = {
#embed "shaders/post_process.frag"
    , 0};
constexpr char refraction_copy_frag[] = {
#embed "shaders/refraction_copy.frag"
    , 0};
constexpr char refraction_reduce_frag[] = {
#embed "shaders/refraction_reduce.frag"
    , 0};
constexpr char sky_vert[] = {
#embed "shaders/sky.vert"
    , 0};
constexpr char sky_frag[] = {
#embed "shaders/sky.frag"
    , 0};
constexpr char sprite_vert[] = {
#embed "shaders/sprite.vert"
    , 0};
constexpr char sprite_frag[] = {
#embed "shaders/sprite.frag"
    , 0};
constexpr char surface_vert[] = {
#embed "shaders/surface.vert"
    , 0};
constexpr char surface_frag[] = {
#embed "shaders/surface.frag"
    , 0};
constexpr char tone_map_frag[] = {
#embed "shaders/tone_map.frag"
    , 0};
// NOLINTEND(modernize-avoid-c-arrays)

/// The GLSL macro for each bit of `Features`, from bit 0 up.
constexpr std::array feature_macros{"COLOR_MAP",
                                    "METALLIC_ROUGHNESS_MAP",
                                    "NORMAL_MAP",
                                    "OCCLUSION_MAP",
                                    "EMISSIVE_MAP",
                                    "HEIGHT_MAP",
                                    "SPECULAR_MAP",
                                    "SPECULAR_COLOR_MAP",
                                    "TRANSMISSION_MAP",
                                    "THICKNESS_MAP",
                                    "CLEARCOAT_MAP",
                                    "CLEARCOAT_ROUGHNESS_MAP",
                                    "CLEARCOAT_NORMAL_MAP",
                                    "SHEEN_COLOR_MAP",
                                    "SHEEN_ROUGHNESS_MAP",
                                    "COVERAGE_MAP",
                                    "PARALLAX_OCCLUSION",
                                    "MAP_TRANSFORMS",
                                    "UVS",
                                    "VERTEX_COLORS",
                                    "ALPHA_MASK",
                                    "ALPHA_BLEND",
                                    "DOUBLE_SIDED",
                                    "UNLIT",
                                    "USER_CODE",
                                    "USER_VERTEX_CODE",
                                    "SURFACE",
                                    "EMISSIVE",
                                    "SPECULAR",
                                    "TRANSMISSION",
                                    "VOLUME",
                                    "CLEARCOAT",
                                    "SHEEN",
                                    "POINTS_OR_LINES",
                                    "MAIN_LIGHT",
                                    "MAIN_LIGHT_SHADOW",
                                    "CLUSTERED_LIGHTS",
                                    "SPOT_LIGHTS",
                                    "LOCAL_SHADOWS",
                                    "EXTRA_DIRECTIONAL_SHADOWS",
                                    "SOFT_SHADOWS",
                                    "ENVIRONMENT",
                                    "AMBIENT_OCCLUSION",
                                    "FOG",
                                    "ORTHOGRAPHIC",
                                    "MULTISAMPLE",
                                    "TONE_MAPPING",
                                    "AGX",
                                    "SRGB_OUTPUT",
                                    "BLOOM",
                                    "FRAGMENT_DEPTH",
                                    "LAYER_TEST",
                                    "DEPTH_ONLY",
                                    "SHADOW_MAP",
                                    "DEPTH_PEELING",
                                    "DEFERRED_LIGHTING",
                                    "GBUFFER_POSITIONS",
                                    "DEFORMED",
                                    "SLAB_TEST",
                                    "SLAB_PEELING"};

/// Returns the name and the value of each macro for `features`.
std::vector<std::pair<const char*, std::string>> list_macros(Features features) {
  ORRERY_ASSERT(features >> feature_macros.size() == 0);
  // SHADOW_FILTER_RADIUS is the largest distance, in texels, from a shadow lookup to a texel under its
  // filter.
  std::vector<std::pair<const char*, std::string>> macros{
      {"MAP_TRANSFORM_VECTORS", format_text(" {}", count_map_transform_vectors(features))},
      {"SHADOW_FILTER_RADIUS", (features & feature::soft_shadows) != 0 ? " 2.2" : " 1.5"}};
  if ((features & feature::normal_maps) != 0) macros.emplace_back("TANGENTS", "");
  if (has_refraction(features)) macros.emplace_back("REFRACTION", "");
  // A shader that assigns gl_SampleMask anywhere must do so on every path.
  if ((features & feature::multisample) != 0 && (features & feature::sample_tests) != 0)
    macros.emplace_back("SAMPLE_MASK", "");
  for (; features != 0; features &= features - 1)
    macros.emplace_back(feature_macros[std::countr_zero(features)], "");
  return macros;
}

/// Returns the text of one stage: the version, the macros for `features`, common.glsl, `files` and
/// `user_text`.
std::string assemble_stage(Features features, std::initializer_list<const char*> files,
                           std::string_view user_text = {}) {
  const auto macros = list_macros(features);
  std::string text = "#version 410 core\n";
  for (const auto& [name, value] : macros) text += format_text("#define {}{}\n", name, value);
  text += common_glsl;
  for (const char* file : files) text += file;
  if (user_text.empty()) return text;
  // The user's code may have identifiers with the same names as the macros.
  for (const auto& [name, value] : macros) text += format_text("#undef {}\n", name);
  return text += user_text;
}

}  // namespace

ProgramSource assemble_program(ProgramKind kind, Features features, const ProgramSource& user_source) {
  const auto assemble = [&](const char* vertex_file, std::initializer_list<const char*> fragment_files) {
    const char* deformation_file = (features & feature::deformed) != 0 ? deformation_glsl : "";
    return ProgramSource{assemble_stage(features, {deformation_file, vertex_file}, user_source.vertex),
                         assemble_stage(features, fragment_files, user_source.fragment)};
  };
  switch (kind) {
    case ProgramKind::surface:
      if ((features & feature::surface) == 0) return assemble(surface_vert, {"void main() {}"});
      return assemble(surface_vert,
                      {surface_inputs_glsl, material_layers_glsl, brdf_glsl, environment_glsl, lighting_glsl,
                       layers_glsl, alpha_mask_glsl, refraction_glsl, translucent_shadow_glsl, surface_frag});
    case ProgramKind::gbuffer: return assemble(surface_vert, {surface_inputs_glsl, gbuffer_frag});
    case ProgramKind::deferred_lighting:
      return assemble(fullscreen_vert, {surface_inputs_glsl, material_layers_glsl, brdf_glsl,
                                        environment_glsl, lighting_glsl, deferred_frag});
    case ProgramKind::farthest_depth: return assemble(fullscreen_vert, {farthest_depth_frag});
    case ProgramKind::ambient_occlusion: return assemble(fullscreen_vert, {ambient_occlusion_frag});
    case ProgramKind::ambient_occlusion_blur: return assemble(fullscreen_vert, {ambient_occlusion_blur_frag});
    case ProgramKind::sky: return assemble(sky_vert, {environment_glsl, sky_frag});
    case ProgramKind::backdrop: return assemble(backdrop_vert, {backdrop_frag});
    case ProgramKind::sprite: return assemble(sprite_vert, {layers_glsl, sprite_frag});
    case ProgramKind::refraction_copy: return assemble(fullscreen_vert, {layers_glsl, refraction_copy_frag});
    case ProgramKind::refraction_reduce:
      return assemble(fullscreen_vert, {layers_glsl, refraction_reduce_frag});
    case ProgramKind::debug_line: return assemble(debug_line_vert, {debug_line_frag});
    case ProgramKind::bloom: return assemble(fullscreen_vert, {bloom_frag});
    case ProgramKind::tone_map: return assemble(fullscreen_vert, {tone_map_frag});
    case ProgramKind::post_process: return assemble(fullscreen_vert, {post_process_frag});
    case ProgramKind::copy: return assemble(fullscreen_vert, {copy_frag});
  }
  std::unreachable();
}

}  // namespace orrery::detail::render
