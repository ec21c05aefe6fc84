// FBX defines only Lambert and Phong materials. Exporters add their own physically based ones as properties
// whose names have a prefix, such as "Maya|" or "3dsMax|main|".
#include "assets/fbx/materials.hpp"

#include "io/text_scanner.hpp"
#include "io/uri.hpp"

namespace orrery::detail::assets::fbx {
namespace {

struct MapProperty {
  /// The property's name without its prefix, in lower case.
  std::string_view name;
  TextureDesc MaterialDesc::* map;
};

constexpr std::array<MapProperty, 35> map_properties{{
    {"diffusecolor", &MaterialDesc::color_map},
    {"basecolor", &MaterialDesc::color_map},
    {"base_color_map", &MaterialDesc::color_map},
    {"basecolormap", &MaterialDesc::color_map},
    {"tex_color_map", &MaterialDesc::color_map},
    {"emissivecolor", &MaterialDesc::emissive_map},
    {"emissioncolor", &MaterialDesc::emissive_map},
    {"emit_color_map", &MaterialDesc::emissive_map},
    {"tex_emissive_map", &MaterialDesc::emissive_map},
    {"normalmap", &MaterialDesc::bump_map},
    {"bump", &MaterialDesc::bump_map},
    {"normalcamera", &MaterialDesc::bump_map},
    {"bump_map", &MaterialDesc::bump_map},
    {"norm_map", &MaterialDesc::bump_map},
    {"tex_normal_map", &MaterialDesc::bump_map},
    {"ao_map", &MaterialDesc::occlusion_map},
    {"tex_ao_map", &MaterialDesc::occlusion_map},
    {"transparentcolor", &MaterialDesc::opacity_map},
    {"transparencyfactor", &MaterialDesc::opacity_map},
    {"opacity_map", &MaterialDesc::opacity_map},
    {"cutout_map", &MaterialDesc::opacity_map},
    {"specularroughness", &MaterialDesc::roughness_map},
    {"roughness_map", &MaterialDesc::roughness_map},
    {"tex_roughness_map", &MaterialDesc::roughness_map},
    {"glossiness_map", &MaterialDesc::gloss_map},
    {"metalness", &MaterialDesc::metallic_map},
    {"metalness_map", &MaterialDesc::metallic_map},
    {"tex_metallic_map", &MaterialDesc::metallic_map},
    {"roughnessmap", &MaterialDesc::roughness_map},
    {"metalnessmap", &MaterialDesc::metallic_map},
    {"emissionmap", &MaterialDesc::emissive_map},
    {"ambientocclusionmap", &MaterialDesc::occlusion_map},
    {"alphamap", &MaterialDesc::opacity_map},
    {"displacementcolor", &MaterialDesc::height_map},
    {"displacement_map", &MaterialDesc::height_map},
}};

std::string_view get_file_name(const Record& record) {
  for (const char* child : {"RelativeFilename", "RelativeFileName", "FileName", "Filename"}) {
    if (const std::string_view name = record.find_child(child).get_string(); !name.empty()) return name;
  }
  return {};
}

/// Returns the image in a Content record. The text encoding splits it into strings of base64.
std::string read_embedded_image(const Record& content) {
  std::string bytes;
  for (std::size_t i = 0; i < content.values.size(); ++i) {
    if (content.values[i].type == Value::text_string) {
      bytes += decode_data_uri("data:;base64," + std::string(content.get_string(i)));
    } else {
      bytes += content.get_string(i);
    }
  }
  return bytes;
}

/// Returns the texture with an image that `object` is, or that is the first input of its layers or shader
/// nodes. Returns null if there is none.
const Object* find_image_texture(const Object* object, ReadContext& context) {
  constexpr int max_depth = 8;
  for (int depth = 0; depth < max_depth; ++depth) {
    context.budget.consume(object->connections.size() + object->record->children.size(), sizeof(Record));
    if (!get_file_name(*object->record).empty()) return object;
    const auto is_texture = [](const Object::Connection& input) {
      return input.source->record->name.ends_with("Texture");
    };
    const auto input = std::ranges::find_if(object->connections, is_texture);
    if (input == object->connections.end()) break;
    if (std::ranges::count_if(object->connections, is_texture) > 1)
      context.warnings.insert("skipped the layers after the first of layered textures");
    object = input->source;
  }
  return nullptr;
}

/// Returns the first of the properties `names` that exists, or `fallback`.
glm::vec3 get_first_property(const Properties& properties, std::initializer_list<const char*> names,
                             const glm::dvec3& fallback) {
  for (const char* name : names) {
    if (properties.find_record(name) != nullptr) return properties.get_vector(name);
  }
  return fallback;
}

void read_factors(const Properties& properties, MaterialDesc& desc) {
  const auto get_color = [&](const std::string& name, double fallback) {
    return properties.get_vector(name + "Color", glm::dvec3(fallback)) *
           properties.get_number(name + "Factor", 1);
  };
  // In FBX a colour map replaces the colour factor, and is never tinted by it.
  if (!desc.color_map.image) {
    desc.color = {get_first_property(properties,
                                     {"Maya|baseColor", "Maya|base_color", "3dsMax|Parameters|base_color",
                                      "3dsMax|main|basecolor"},
                                     get_color("Diffuse", desc.color.r)),
                  1};
  }
  const glm::dvec3 transparency =
      properties.get_vector("TransparentColor") * properties.get_number("TransparencyFactor", 0);
  // An opacity of 0 is ignored: exporters disagree on its meaning, and an invisible model is never intended.
  if (const double opacity =
          properties.get_number("Opacity", 1 - glm::dot(transparency, glm::dvec3(1.0 / 3)));
      opacity > 0)
    desc.color.a = static_cast<float>(opacity);
  desc.emissive = get_color("Emissive", 0);
  desc.metallic = get_first_property(properties,
                                     {"Maya|metalness", "Maya|metallic", "3dsMax|Parameters|metalness",
                                      "3dsMax|main|metalness"},
                                     glm::dvec3(0))
                      .x;
  const float shininess = get_first_property(properties, {"ShininessExponent", "Shininess"}, glm::dvec3(0)).x;
  desc.roughness = get_first_property(properties,
                                      {"Maya|specularRoughness", "Maya|roughness",
                                       "3dsMax|Parameters|roughness", "3dsMax|main|roughness"},
                                      glm::dvec3(shininess_to_roughness(get_color("Specular", 0), shininess)))
                       .x;
}

}  // namespace

MaterialReader::MaterialReader(const Document& document, ReadContext& context)
    : context_(context), is_from_blender_(document.is_from_blender()) {
  for (const Object& object : document.get_objects()) {
    if (!object.has_type("Video")) continue;
    const Record& content = object.record->find_child("Content");
    if (!content.values.empty() && !content.values[0].bytes.empty())
      embedded_images_.try_emplace(get_file_name(*object.record), &content);
  }
}

std::uint32_t MaterialReader::use_material(const Object& material, std::string_view second_uv_set) {
  const auto [entry, inserted] = material_indices_.try_emplace({&material, second_uv_set});
  if (inserted) entry->second = material_set_.add_material(read_material(material, second_uv_set));
  return entry->second;
}

MaterialDesc MaterialReader::read_material(const Object& material, std::string_view second_uv_set) {
  context_.budget.consume(material.connections.size() + 1, sizeof(MaterialDesc));
  MaterialDesc desc;
  for (const auto& [source, property] : material.connections) {
    const Object* texture =
        source->record->name.ends_with("Texture") ? find_image_texture(source, context_) : nullptr;
    if (texture == nullptr) continue;
    std::string_view name = property.substr(property.rfind('|') + 1);
    // Blender stores its roughness and metallic maps on two Phong properties.
    if (is_from_blender_ && name == "ShininessExponent") name = "roughness_map";
    if (is_from_blender_ && name == "ReflectionFactor") name = "metalness_map";
    const auto* known = std::ranges::find_if(map_properties, [&](const MapProperty& candidate) {
      return equals_ignoring_case(name, candidate.name);
    });
    if (known == map_properties.end()) {
      context_.warnings.insert("skipped the textures on the material property " +
                               quote_for_message(property));
    } else if (!(desc.*known->map).image) {
      desc.*known->map = read_texture(*texture, second_uv_set);
    }
  }
  read_factors(material.properties, desc);
  return desc;
}

TextureDesc MaterialReader::read_texture(const Object& texture, std::string_view second_uv_set) {
  TextureDesc map;
  const std::string_view file_name = get_file_name(*texture.record);
  const std::vector videos = texture.find_sources("Video");
  auto embedded = embedded_images_.find(file_name);
  if (embedded == embedded_images_.end() && !videos.empty())
    embedded = embedded_images_.find(get_file_name(*videos[0]->record));
  if (embedded == embedded_images_.end()) {
    map.image = material_set_.add_image_file(resolve_file(context_.directory, std::string(file_name)));
  } else {
    map.image = material_set_.add_image("embedded " + std::string(embedded->first), [&] {
      return ImageSource{.label = quote_for_message(file_name),
                         .bytes = read_embedded_image(*embedded->second)};
    });
  }
  const Properties& properties = texture.properties;
  map.uv_set = !second_uv_set.empty() && properties.get_string("UVSet") == second_uv_set ? 1 : 0;
  const auto get_wrap_mode = [&](const char* name) {
    return properties.get_number(name, 0) == 0 ? Sampler::Wrap::repeat : Sampler::Wrap::clamp;
  };
  map.sampler.wrap_u = get_wrap_mode("WrapModeU");
  map.sampler.wrap_v = get_wrap_mode("WrapModeV");
  map.set_bottom_left_transform(properties.get_vector("Scaling", glm::dvec3(1)),
                                properties.get_vector("Translation"));
  if (properties.get_vector("Rotation") != glm::dvec3(0))
    context_.warnings.insert("skipped the rotation of textures");
  return map;
}

}  // namespace orrery::detail::assets::fbx
