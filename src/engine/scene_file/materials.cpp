// The [[material]] tables of a scene file, and the `material` and `color` keys of its objects.
#include "engine/scene_file/table_readers.hpp"
#include "geometry/numeric.hpp"
#include "scene/validate.hpp"

#include <utility>

namespace orrery::detail::engine {
namespace {

constexpr std::string_view material_keys =
    "color metallic roughness emissive color_map normal_map roughness_map gloss_map occlusion_map "
    "emissive_map height_map depth_map height_scale normal_scale parallax alpha alpha_cutoff double_sided "
    "unlit ior specular specular_color transmission thickness attenuation_color attenuation_distance "
    "clearcoat clearcoat_roughness sheen_color sheen_roughness casts_shadows";

/// Reads the key `color`. An alpha below 1 makes an opaque `material` blended.
void read_base_color(const TomlTableReader& table, Material& material) {
  if (!table.has_key("color")) return;
  table.read_color("color", material.color);
  if (material.color.a < 1 && material.alpha == AlphaMode::opaque) material.alpha = AlphaMode::blend;
  if (!material.unlit && max_component(glm::vec3(material.color)) > 1)
    table.warn_if_present("color", "exceeds 1; colour channels are in [0, 1], not [0, 255]");
}

void read_material_maps(const TomlTableReader& table, AssetCache& assets, Material& material) {
  if (table.has_key("gloss_map"))
    table.warn_if_present("roughness_map", "has no effect when gloss_map is set");
  if (table.has_key("depth_map")) table.warn_if_present("height_map", "has no effect when depth_map is set");
  assets.read_texture(table, "color_map", material.color_map);
  assets.read_texture(table, "normal_map", material.normal_map);
  assets.read_texture(table, "occlusion_map", material.occlusion_map);
  assets.read_texture(table, "emissive_map", material.emissive_map);
  assets.read_texture(table, "roughness_map", material.metallic_roughness_map);
  assets.read_texture(table, "gloss_map", material.metallic_roughness_map, /*invert=*/true);
  assets.read_texture(table, "height_map", material.height_map);
  assets.read_texture(table, "depth_map", material.height_map, /*invert=*/true);
}

/// Reads the factors of glTF's material extensions.
void read_material_layers(const TomlTableReader& table, Material& material) {
  table.read("ior", material.ior);
  table.read("specular", material.specular);
  table.read_color("specular_color", material.specular_color);
  table.read("transmission", material.transmission);
  table.read("thickness", material.thickness);
  table.read_color("attenuation_color", material.attenuation_color);
  table.read("attenuation_distance", material.attenuation_distance);
  table.read("clearcoat", material.clearcoat);
  table.read("clearcoat_roughness", material.clearcoat_roughness);
  table.read_color("sheen_color", material.sheen_color);
  table.read("sheen_roughness", material.sheen_roughness);
  if (material.transmission == 0)
    table.warn_if_present("thickness attenuation_color attenuation_distance",
                          "has no effect without transmission");
}

Material read_material(const TomlTableReader& table, AssetCache& assets) {
  Material material;
  read_material_maps(table, assets, material);
  // A map is multiplied by its factor, so the factor defaults to 1.
  if (material.color_map) material.color = glm::vec4(1);
  if (material.metallic_roughness_map) material.roughness = 1;
  if (material.emissive_map) material.emissive = glm::vec3(1);

  table.read("metallic", material.metallic);
  table.read("roughness", material.roughness);
  table.read_color("emissive", material.emissive);
  table.read("height_scale", material.height_scale);
  table.read("normal_scale", material.normal_scale);
  table.read("alpha_cutoff", material.alpha_cutoff);
  table.read("double_sided", material.double_sided);
  table.read("unlit", material.unlit);
  table.read("casts_shadows", material.casts_shadows);
  read_base_color(table, material);
  read_material_layers(table, material);
  material.parallax = static_cast<Parallax>(
      table.read_enum_index("parallax", "offset occlusion", std::to_underlying(material.parallax)));
  material.alpha = static_cast<AlphaMode>(
      table.read_enum_index("alpha", "opaque mask blend", std::to_underlying(material.alpha)));
  table.with_line_context([&] { scene::validate_material(material); });
  return material;
}

}  // namespace

MaterialsByName read_materials(const TomlTableReader& root, AssetCache& assets) {
  MaterialsByName materials;
  root.for_each_table("material", format_text("name {}", material_keys), [&](const TomlTableReader& table) {
    std::string name;
    if (!table.read("name", name)) table.throw_key_error("name", "is missing; a [[material]] needs one");
    if (!materials.emplace(name, read_material(table, assets)).second)
      table.throw_invalid_value("name", "unique among the materials");
  });
  return materials;
}

std::optional<Material> read_object_material(const TomlTableReader& object_table,
                                             const MaterialsByName& materials, AssetCache& assets) {
  if (!object_table.has_any_key("material color")) return std::nullopt;
  // A model file does not guarantee a winding order.
  Material material{.double_sided = object_table.has_key("model")};
  if (const toml::node* value = object_table.find_value("material")) {
    if (!value->is_string() && !value->is_table())
      object_table.throw_invalid_value("material", "a name, or a table such as { roughness = 1 }");
    material = value->is_string() ? object_table.resolve_reference("material", materials)
                                  : read_material(object_table.open_subtable(*value, material_keys), assets);
  }
  read_base_color(object_table, material);
  return material;
}

}  // namespace orrery::detail::engine
