// Materials, textures, cameras and lights: sections 3.8 to 3.10 of the glTF 2.0 specification, and their
// extensions.
#include "assets/gltf/materials.hpp"

#include "assets/mesh/attributes.hpp"
#include "io/text_scanner.hpp"
#include "io/uri.hpp"

#include <numbers>

namespace orrery::detail::assets {
namespace {

/// The texture extensions whose image formats are not decoded.
constexpr std::array unsupported_image_extensions{"KHR_texture_basisu", "EXT_texture_avif",
                                                  "MSFT_texture_dds"};

Sampler read_sampler(const GltfValue& source) {
  // OpenGL's constants.
  constexpr int clamp_to_edge = 0x812f;
  constexpr int mirrored_repeat = 0x8370;
  constexpr int linear_filter = 0x2601;
  constexpr int trilinear_filter = 0x2703;
  const auto read_wrap_mode = [&](const char* key) {
    const int mode = source[key].index();
    if (mode == clamp_to_edge) return Sampler::Wrap::clamp;
    return mode == mirrored_repeat ? Sampler::Wrap::mirror : Sampler::Wrap::repeat;
  };
  // In OpenGL's filter constants, bit 0 means linear within a level, bit 1 linear between levels, and bit 8
  // that mipmaps are used.
  const auto to_filter = [](int linear) {
    return linear != 0 ? Sampler::Filter::linear : Sampler::Filter::nearest;
  };
  const int magnify = source["magFilter"].index(linear_filter);
  const int minify = source["minFilter"].index(trilinear_filter);
  const bool mipmaps = (minify & 0x100) != 0;
  return {read_wrap_mode("wrapS"),
          read_wrap_mode("wrapT"),
          to_filter(magnify & 1),
          to_filter(minify & 1),
          to_filter(mipmaps ? minify & 2 : 1),
          mipmaps};
}

/// Returns no value if the camera's orientation or view volume is degenerate. The node's scale is ignored.
std::optional<Camera> read_camera(const GltfValue& source, const glm::dmat4& world_transform) {
  const glm::dvec3 back = normalize_or_zero(world_transform[2]);
  const glm::dvec3 right = normalize_or_zero(glm::cross(normalize_or_zero(world_transform[1]), back));
  if (right == glm::dvec3(0)) return std::nullopt;
  Camera camera{world_transform[3], glm::quat_cast(glm::dmat3(right, glm::cross(back, right), back))};
  const bool orthographic = source["type"].text() == "orthographic";
  const GltfValue projection = source[orthographic ? "orthographic" : "perspective"];
  if (orthographic) {
    camera.orthographic_height = 2 * std::abs(projection["ymag"].number_or(0));
    if (!std::isnormal(camera.orthographic_height)) return std::nullopt;
  } else {
    camera.field_of_view = projection["yfov"].number_or(0);
    if (!(camera.field_of_view > 0 && camera.field_of_view < std::numbers::pi)) return std::nullopt;
  }
  if (const double z = projection["znear"].number_or(-1); z > 0 || (z == 0 && orthographic))
    camera.z_near = z;
  if (const double z = projection["zfar"].number_or(0); z > camera.z_near) camera.z_far = z;
  return camera;
}

/// Returns no value if the light's type is unknown, or its direction under `world_transform` is degenerate.
std::optional<Light> read_light(const GltfValue& source, const glm::dmat4& world_transform) {
  static const std::map<std::string_view, Light::Type> types{
      {"directional", Light::Type::directional}, {"point", Light::Type::point}, {"spot", Light::Type::spot}};
  const auto type = types.find(source["type"].text());
  if (type == types.end()) return std::nullopt;
  Light light{type->second, world_transform[3]};
  if (light.type != Light::Type::point) light.direction = normalize_or_zero(-world_transform[2]);
  if (light.direction == glm::dvec3(0)) return std::nullopt;
  light.color = glm::clamp(source["color"].vector_or(light.color), 0.0F, 1.0F);
  light.intensity = static_cast<float>(std::clamp(source["intensity"].number_or(1), 0.0, 1e30));
  if (const auto range = static_cast<float>(source["range"].number_or(0)); range > 0) light.range = range;
  // The upper limit is the float just below pi / 2, because the nearest float is above it.
  light.outer_angle = std::clamp(
      static_cast<float>(source["spot"]["outerConeAngle"].number_or(light.outer_angle)), 1e-4F, 1.570796F);
  light.inner_angle = std::clamp(static_cast<float>(source["spot"]["innerConeAngle"].number_or(0)), 0.0F,
                                 std::nextafter(light.outer_angle, 0.0F));
  return light;
}

}  // namespace

bool is_known_appearance_extension(std::string_view name) {
  static const std::set<std::string_view> supported_extensions{
      "EXT_texture_webp",           "KHR_lights_punctual",
      "KHR_materials_clearcoat",    "KHR_materials_emissive_strength",
      "KHR_materials_ior",          "KHR_materials_pbrSpecularGlossiness",
      "KHR_materials_sheen",        "KHR_materials_specular",
      "KHR_materials_transmission", "KHR_materials_unlit",
      "KHR_materials_volume",       "KHR_texture_transform"};
  return supported_extensions.contains(name) || std::ranges::contains(unsupported_image_extensions, name);
}

GltfValue GltfAppearance::root() const { return document_.root(); }

std::uint32_t GltfAppearance::use_material(int index) {
  const auto [entry, inserted] = material_indices_.try_emplace(std::max(index, -1));
  if (inserted)
    entry->second =
        material_set_.add_material(read_material(index < 0 ? GltfValue() : root()["materials"].item(index)));
  return entry->second;
}

MaterialDesc GltfAppearance::read_material(const GltfValue& material) {
  MaterialDesc desc;
  desc.unlit = static_cast<bool>(material.extension("KHR_materials_unlit"));
  if (const GltfValue specular_glossiness = material.extension("KHR_materials_pbrSpecularGlossiness");
      specular_glossiness && !desc.unlit) {
    desc.kind = MaterialDesc::Kind::specular_glossiness;
    desc.color = specular_glossiness["diffuseFactor"].vector_or(glm::vec4(1));
    desc.specular = {specular_glossiness["specularFactor"].vector_or(glm::vec3(1)),
                     specular_glossiness["glossinessFactor"].number_or(1)};
    desc.color_map = read_texture(specular_glossiness["diffuseTexture"]);
    desc.specular_map = read_texture(specular_glossiness["specularGlossinessTexture"]);
  } else {
    const GltfValue metallic_roughness = material["pbrMetallicRoughness"];
    desc.kind = MaterialDesc::Kind::metallic_roughness;
    desc.color = metallic_roughness["baseColorFactor"].vector_or(glm::vec4(1));
    desc.metallic = static_cast<float>(metallic_roughness["metallicFactor"].number_or(1));
    desc.roughness = static_cast<float>(metallic_roughness["roughnessFactor"].number_or(1));
    desc.color_map = read_texture(metallic_roughness["baseColorTexture"]);
    desc.metallic_roughness_map = read_texture(metallic_roughness["metallicRoughnessTexture"]);
  }
  if (!desc.unlit && desc.kind == MaterialDesc::Kind::metallic_roughness) desc.layers = read_layers(material);
  desc.emissive = material["emissiveFactor"].vector_or(glm::vec3(0));
  desc.emissive *= material.extension("KHR_materials_emissive_strength")["emissiveStrength"].number_or(1);
  desc.emissive_map = read_texture(material["emissiveTexture"]);
  desc.normal_map = read_texture(material["normalTexture"]);
  desc.normal_scale = static_cast<float>(material["normalTexture"]["scale"].number_or(1));
  desc.occlusion_map = read_texture(material["occlusionTexture"]);
  desc.occlusion_strength = static_cast<float>(material["occlusionTexture"]["strength"].number_or(1));
  if (material["alphaMode"].text() == "MASK") desc.alpha = AlphaMode::mask;
  if (material["alphaMode"].text() == "BLEND") desc.alpha = AlphaMode::blend;
  desc.alpha_cutoff = static_cast<float>(material["alphaCutoff"].number_or(0.5));
  desc.double_sided = material["doubleSided"].is_true();
  return desc;
}

MaterialDesc::Layers GltfAppearance::read_layers(const GltfValue& material) {
  MaterialDesc::Layers layers;
  // Each field's default is the extension's.
  const auto read_number = [](const GltfValue& value, float& field) {
    field = static_cast<float>(value.number_or(field));
  };
  read_number(material.extension("KHR_materials_ior")["ior"], layers.ior);

  const GltfValue specular = material.extension("KHR_materials_specular");
  read_number(specular["specularFactor"], layers.specular);
  layers.specular_color = specular["specularColorFactor"].vector_or(layers.specular_color);
  layers.specular_map = read_texture(specular["specularTexture"]);
  layers.specular_color_map = read_texture(specular["specularColorTexture"]);

  const GltfValue transmission = material.extension("KHR_materials_transmission");
  read_number(transmission["transmissionFactor"], layers.transmission);
  layers.transmission_map = read_texture(transmission["transmissionTexture"]);

  const GltfValue volume = material.extension("KHR_materials_volume");
  read_number(volume["thicknessFactor"], layers.thickness);
  read_number(volume["attenuationDistance"], layers.attenuation_distance);
  layers.attenuation_color = volume["attenuationColor"].vector_or(layers.attenuation_color);
  layers.thickness_map = read_texture(volume["thicknessTexture"]);

  const GltfValue clearcoat = material.extension("KHR_materials_clearcoat");
  read_number(clearcoat["clearcoatFactor"], layers.clearcoat);
  read_number(clearcoat["clearcoatRoughnessFactor"], layers.clearcoat_roughness);
  read_number(clearcoat["clearcoatNormalTexture"]["scale"], layers.clearcoat_normal_scale);
  layers.clearcoat_map = read_texture(clearcoat["clearcoatTexture"]);
  layers.clearcoat_roughness_map = read_texture(clearcoat["clearcoatRoughnessTexture"]);
  layers.clearcoat_normal_map = read_texture(clearcoat["clearcoatNormalTexture"]);

  const GltfValue sheen = material.extension("KHR_materials_sheen");
  layers.sheen_color = sheen["sheenColorFactor"].vector_or(layers.sheen_color);
  read_number(sheen["sheenRoughnessFactor"], layers.sheen_roughness);
  layers.sheen_color_map = read_texture(sheen["sheenColorTexture"]);
  layers.sheen_roughness_map = read_texture(sheen["sheenRoughnessTexture"]);
  return layers;
}

TextureDesc GltfAppearance::read_texture(const GltfValue& texture_info) {
  if (!texture_info) return {};
  const GltfValue texture = root()["textures"].item(texture_info["index"].index());
  const GltfValue uv_transform = texture_info.extension("KHR_texture_transform");
  const int uv_set = uv_transform["texCoord"].index(texture_info["texCoord"].index(0));
  TextureDesc map;
  if (uv_set > 1) {
    const std::string label = format_text("on TEXCOORD_{}", uv_set);
    map.image = material_set_.add_image(
        label, [&] { return ImageSource{.label = label, .error = "only two UV sets are supported"}; });
    return map;
  }
  map.image = add_texture_image(texture);
  map.uv_set = uv_set == 1 ? 1 : 0;
  if (const int sampler = texture["sampler"].index(); sampler >= 0)
    map.sampler = read_sampler(root()["samplers"].item(sampler));
  const glm::vec2 scale = uv_transform["scale"].vector_or(glm::vec2(1));
  const double angle = uv_transform["rotation"].number_or(0);
  map.transform = {scale.x * glm::vec2(std::cos(angle), -std::sin(angle)),
                   scale.y * glm::vec2(std::sin(angle), std::cos(angle)),
                   uv_transform["offset"].vector_or(glm::vec2(0))};
  return map;
}

std::uint32_t GltfAppearance::add_texture_image(const GltfValue& texture) {
  int index = texture.extension("EXT_texture_webp")["source"].index(texture["source"].index());
  std::string error = index < 0 ? "it has no image" : "";
  for (const char* extension : unsupported_image_extensions) {
    const int source = texture.extension(extension)["source"].index();
    if (source < 0 || (index >= 0 && index != source))
      continue;  // Prefer the core image, which is the fallback.
    index = source;
    error = "it needs the extension " + quote_for_message(extension) + ", which is not supported";
  }
  const std::string label = index < 0 ? "without a source" : format_text("in image {}", index);
  if (!error.empty())
    return material_set_.add_image(label, [&] { return ImageSource{.label = label, .error = error}; });

  const GltfValue image = root()["images"].item(index);
  const std::string_view uri = image["uri"].text();
  if (!uri.empty() && !is_data_uri(uri)) return material_set_.add_image_file(directory_ / uri_to_path(uri));
  const int view = uri.empty() ? image["bufferView"].index() : -1;
  return material_set_.add_image(view < 0 ? label : format_text("view {}", view), [&] {
    ImageSource source{.label = label, .bytes = decode_data_uri(uri)};
    if (view >= 0) source.borrowed_bytes = document_.view_bytes(view).value_or("");
    return source;
  });
}

void GltfAppearance::add_node(int index, const glm::dmat4& world_transform, bool is_visible) {
  const GltfValue node = root()["nodes"].item(index);
  if (const int camera_index = node["camera"].index(); camera_index >= 0) {
    const auto camera = read_camera(root()["cameras"].item(camera_index), world_transform);
    if (camera && is_finite(world_transform)) {
      cameras_.push_back(*camera);
    } else {
      document_.add_warning(
          format_text("camera {} is omitted: its projection or orientation is invalid", camera_index));
    }
  }
  if (const int light_index = node.extension("KHR_lights_punctual")["light"].index();
      light_index >= 0 && is_visible) {
    const GltfValue source = root().extension("KHR_lights_punctual")["lights"].item(light_index);
    if (const auto light = read_light(source, world_transform); light && is_finite(world_transform)) {
      lights_.push_back(*light);
    } else {
      document_.add_warning(
          format_text("light {} is omitted: its type or direction is invalid", light_index));
    }
  }
}

void GltfAppearance::finish(Model& model) {
  model.cameras = std::move(cameras_);
  model.lights = std::move(lights_);
  convert_materials(material_set_, model);
}

}  // namespace orrery::detail::assets
