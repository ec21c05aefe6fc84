// Materials as the file formats describe them, before any image is decoded.
#pragma once

#include <orrery/assets/model.hpp>

#include <array>

namespace orrery::detail::assets {

/// The location of an encoded image: the first of `file`, `bytes` and `borrowed_bytes` that is not empty.
struct ImageSource {
  /// The name of the image in warnings.
  std::string label;
  std::string file{};
  std::string bytes{};
  std::string_view borrowed_bytes{};
  /// The reason why the image cannot be read, if the reader already knows one.
  std::string error{};
};

/// A Texture whose image has not been decoded.
struct TextureDesc {
  /// An index into `MaterialSet::images`, or no value if the material has no such map.
  std::optional<std::uint32_t> image{};
  Sampler sampler{};
  std::uint8_t uv_set = 0;
  glm::mat3x2 transform{1};

  /// Sets `transform` from the `scale` and `offset` of a format whose UV origin is the bottom left corner.
  void set_bottom_left_transform(const glm::vec2& scale, const glm::vec2& offset) {
    transform = {scale.x, 0, 0, scale.y, offset.x, 1 - scale.y - offset.y};
  }
};

/// An unvalidated material: any number may be out of range or NaN. It is trivially copyable, so that the
/// Assimp subprocess can send it through a pipe.
struct MaterialDesc {
  enum class Kind : std::uint8_t {
    phong,  ///< MTL, COLLADA or FBX, where a map usually replaces its factor.
    metallic_roughness,
    specular_glossiness,
  };

  Kind kind = Kind::phong;

  // These fields have the meanings of Material's fields.
  glm::vec4 color{0.8F, 0.8F, 0.8F, 1};
  float metallic = 0;
  float roughness = 0.5F;
  glm::vec3 emissive{0};
  float normal_scale = 1;
  float occlusion_strength = 1;
  float alpha_cutoff = 0.5F;
  AlphaMode alpha = AlphaMode::opaque;
  bool double_sided = false;
  bool unlit = false;
  TextureDesc color_map{};
  TextureDesc metallic_roughness_map{};
  TextureDesc normal_map{};
  TextureDesc occlusion_map{};
  TextureDesc emissive_map{};
  TextureDesc height_map{};

  /// The fields of Material for glTF's material extensions, with the same names and defaults.
  struct Layers {
    float ior = 1.5F;
    float specular = 1;
    glm::vec3 specular_color{1};
    float transmission = 0;
    float thickness = 0;
    glm::vec3 attenuation_color{1};
    float attenuation_distance = std::numeric_limits<float>::infinity();
    float clearcoat = 0;
    float clearcoat_roughness = 0;
    float clearcoat_normal_scale = 1;
    glm::vec3 sheen_color{0};
    float sheen_roughness = 0;
    TextureDesc specular_map{};
    TextureDesc specular_color_map{};
    TextureDesc transmission_map{};
    TextureDesc thickness_map{};
    TextureDesc clearcoat_map{};
    TextureDesc clearcoat_roughness_map{};
    TextureDesc clearcoat_normal_map{};
    TextureDesc sheen_color_map{};
    TextureDesc sheen_roughness_map{};
  } layers{};

  // Used only by Kind::phong. A bump map contains either heights or normals.
  TextureDesc opacity_map{};
  TextureDesc roughness_map{};
  TextureDesc gloss_map{};
  TextureDesc metallic_map{};
  TextureDesc bump_map{};

  // Used only by Kind::specular_glossiness. RGB is the specular colour, and alpha is the glossiness.
  glm::vec4 specular{1};
  TextureDesc specular_map{};

  [[nodiscard]] auto maps() const {
    return std::array{&color_map,
                      &metallic_roughness_map,
                      &normal_map,
                      &occlusion_map,
                      &emissive_map,
                      &height_map,
                      &opacity_map,
                      &roughness_map,
                      &gloss_map,
                      &metallic_map,
                      &bump_map,
                      &specular_map,
                      &layers.specular_map,
                      &layers.specular_color_map,
                      &layers.transmission_map,
                      &layers.thickness_map,
                      &layers.clearcoat_map,
                      &layers.clearcoat_roughness_map,
                      &layers.clearcoat_normal_map,
                      &layers.sheen_color_map,
                      &layers.sheen_roughness_map};
  }
};

/// The material descriptions of one model, and the images that they reference.
class MaterialSet {
 public:
  /// The materials that instances use, in the order of `Model::materials`.
  std::vector<MaterialDesc> materials;
  std::vector<ImageSource> images;

  std::uint32_t add_material(const MaterialDesc& desc) {
    materials.push_back(desc);
    return static_cast<std::uint32_t>(materials.size() - 1);
  }

  /// Returns the index of the image identified by `key`. If `key` is new, appends `make_source()`.
  template <class MakeSource>
  std::uint32_t add_image(const std::string& key, const MakeSource& make_source) {
    const auto [entry, inserted] = image_indices_.try_emplace(key, static_cast<std::uint32_t>(images.size()));
    if (inserted) images.push_back(make_source());
    return entry->second;
  }

  /// Returns the index of the image in `file`. Different paths to one file give the same index.
  std::uint32_t add_image_file(const std::filesystem::path& file);

 private:
  std::map<std::string, std::uint32_t> image_indices_;
};

/// Resolves `name`, a path written on another machine, against `directory`. It may have backslashes, the
/// wrong case, or directories that do not exist here. Returns `directory / name` if no candidate exists.
std::filesystem::path resolve_file(const std::filesystem::path& directory, std::string name);

/// Returns the glTF roughness whose highlight is as wide as that of the Blinn-Phong exponent `shininess`.
/// Returns 1 if `specular` is black or `shininess` is not positive.
float shininess_to_roughness(const glm::vec3& specular, float shininess);

/// Decodes the images of `material_set`, converts its materials to the metallic-roughness model, and appends
/// them to `model.materials`. Each unreadable image adds one warning. Throws Error if the images exceed
/// `model_limits::texels`.
void convert_materials(const MaterialSet& material_set, Model& model);

}  // namespace orrery::detail::assets
