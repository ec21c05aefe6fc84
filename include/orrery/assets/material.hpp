#pragma once

#include <orrery/assets/image.hpp>

#include <glm/mat3x2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>

namespace orrery {

/// How a texture is addressed and filtered.
struct Sampler {
  /// The treatment of texture coordinates outside [0, 1].
  enum class Wrap : std::uint8_t {
    repeat,  ///< Tiles the image.
    mirror,  ///< Tiles the image, and mirrors every other tile.
    clamp,   ///< Extends the edge texels.
  };
  /// The interpolation between texels, or between mipmap levels.
  enum class Filter : std::uint8_t {
    linear,   ///< Interpolates linearly between the nearest samples.
    nearest,  ///< Takes the nearest sample.
  };

  Wrap wrap_u = Wrap::repeat;       ///< The horizontal wrap mode.
  Wrap wrap_v = Wrap::repeat;       ///< The vertical wrap mode.
  Filter magnify = Filter::linear;  ///< The filter where a texel is larger than a pixel.
  Filter minify = Filter::linear;   ///< The filter where a texel is smaller than a pixel.
  Filter mipmap = Filter::linear;   ///< The filter between mipmap levels.
  bool mipmaps = true;              ///< Whether minification uses mipmaps.

  /// Compares two samplers field by field.
  friend auto operator<=>(const Sampler&, const Sampler&) = default;
};

/// An image with its sampler and UV mapping. Copies share the image, in GPU memory too.
struct Texture {
  /// The image, or null for no texture.
  std::shared_ptr<const Image> image{};
  /// The wrap modes and filters.
  Sampler sampler{};
  /// The texture coordinates to use: 0 for `Mesh::uvs`, or 1 for `Mesh::second_uvs`.
  std::uint8_t uv_set = 0;
  /// The affine UV transform: the image is sampled at `transform * vec3(uv, 1)`.
  glm::mat3x2 transform{1};

  /// Whether the texture has an image.
  explicit operator bool() const { return image != nullptr; }
  /// Whether two textures share one image and have equal settings. Pixels are not compared.
  friend bool operator==(const Texture&, const Texture&) = default;
};

/// Returns a texture that owns `image`, with the default sampler and UV mapping.
[[nodiscard]] inline Texture make_texture(Image image) {
  return {std::make_shared<const Image>(std::move(image))};
}

/// Custom GLSL for a material or a post-processing pass; see docs/shaders.md.
struct Shader {
  /// GLSL source that defines `void shade(inout Surface surface)` for a material, or
  /// `void process(inout Pixel pixel)` for post-processing. It may be empty if `vertex_code` is not.
  std::string code{};
  /// The file name that compiler errors show.
  std::string file = "shader";
  /// Uniform values by name. The renderer declares each as `uniform vec4 NAME`, or as an array if it has
  /// several elements.
  std::map<std::string, std::vector<glm::vec4>> values{};
  /// Textures by name. The renderer declares each as `uniform sampler2D NAME`, without sRGB decoding.
  std::map<std::string, Texture> textures{};
  /// Optional GLSL source that defines `void displace(inout Vertex vertex)`, which moves a mesh's vertices.
  std::string vertex_code{};
  /// A bound, in mesh units, on how far `vertex_code` moves a vertex. It must be positive if that is set.
  float max_displacement = 0;
};

/// How a material interprets the alpha of its base colour.
enum class AlphaMode : std::uint8_t {
  opaque,  ///< Ignores alpha.
  mask,    ///< Discards fragments whose alpha is below `Material::alpha_cutoff`.
  blend,   ///< Blends the surface over the background.
};

/// The parallax mapping method for `Material::height_map`.
enum class Parallax : std::uint8_t {
  offset,     ///< Kaneko's single offset step: one extra sample, accurate for shallow height fields.
  occlusion,  ///< Parallax occlusion mapping: marches the view ray to the height field.
};

/// A material in glTF's metallic-roughness model. Colour factors are linear, and each map multiplies its
/// factor.
struct Material {
  /// The base colour in linear RGB, and alpha in [0, 1].
  glm::vec4 color{0.8F, 0.8F, 0.8F, 1};
  /// The metalness, from 0 for a dielectric to 1 for a metal.
  float metallic = 0;
  /// The perceptual roughness in [0, 1].
  float roughness = 0.5F;
  /// The emitted colour in linear RGB. It may exceed 1.
  glm::vec3 emissive{0};

  /// The base colour in sRGB, with alpha.
  Texture color_map{};
  /// Roughness in the green channel and metalness in the blue channel, so a greyscale roughness map needs no
  /// conversion.
  Texture metallic_roughness_map{};
  /// Tangent-space normals, with green pointing toward the top of the image.
  Texture normal_map{};
  /// Ambient occlusion in the red channel. It attenuates only the light from the sky.
  Texture occlusion_map{};
  /// The emitted colour in sRGB.
  Texture emissive_map{};
  /// Height in the red channel, with white highest. Setting it enables parallax mapping.
  Texture height_map{};

  /// The factor on the x and y components of the normals in `normal_map`.
  float normal_scale = 1;
  /// The weight of `occlusion_map`, in [0, 1].
  float occlusion_strength = 1;
  /// The depth of black below white in `height_map`, as a fraction of the map's width.
  float height_scale = 0.04F;
  /// The method that renders `height_map`.
  Parallax parallax = Parallax::occlusion;

  /// Whether the surface is opaque, alpha-tested or blended.
  AlphaMode alpha = AlphaMode::opaque;
  /// The alpha below which `AlphaMode::mask` discards a fragment.
  float alpha_cutoff = 0.5F;
  /// Whether back faces are drawn.
  bool double_sided = false;
  /// Whether to output the base colour without lighting or tone mapping.
  bool unlit = false;
  /// Whether the surface casts shadows. If it `is_transparent`, their strength follows its opacity.
  bool casts_shadows = true;
  /// An optional custom surface shader.
  std::shared_ptr<const Shader> shader{};

  /// The index of refraction, at least 1 (KHR_materials_ior). It sets a dielectric's reflectance.
  float ior = 1.5F;
  /// The weight of a dielectric's specular reflection, in [0, 1] (KHR_materials_specular).
  float specular = 1;
  /// The linear RGB factor on a dielectric's reflectance at normal incidence. It may exceed 1.
  glm::vec3 specular_color{1};
  /// The fraction of the diffuse light that passes through the surface instead, tinted by the base colour, in
  /// [0, 1] (KHR_materials_transmission).
  float transmission = 0;
  /// The thickness of the volume under a transmissive surface, in mesh units (KHR_materials_volume). With 0,
  /// the surface is a thin wall, which neither refracts nor attenuates.
  float thickness = 0;
  /// The linear RGB colour, in [0, 1], that white light has after `attenuation_distance` in the volume.
  glm::vec3 attenuation_color{1};
  /// The distance for `attenuation_color`, in world units; greater than 0.
  float attenuation_distance = std::numeric_limits<float>::infinity();
  /// The weight of a clear dielectric layer on top of the surface, in [0, 1] (KHR_materials_clearcoat).
  float clearcoat = 0;
  /// The perceptual roughness of the clearcoat, in [0, 1].
  float clearcoat_roughness = 0;
  /// The factor on the x and y components of the normals in `clearcoat_normal_map`.
  float clearcoat_normal_scale = 1;
  /// The linear RGB colour, in [0, 1], of a layer of fibres such as velvet's (KHR_materials_sheen).
  glm::vec3 sheen_color{0};
  /// The perceptual roughness of the sheen, in [0, 1].
  float sheen_roughness = 0;

  Texture specular_map{};             ///< The factor on `specular`, in the alpha channel.
  Texture specular_color_map{};       ///< The factor on `specular_color`, in sRGB.
  Texture transmission_map{};         ///< The factor on `transmission`, in the red channel.
  Texture thickness_map{};            ///< The factor on `thickness`, in the green channel.
  Texture clearcoat_map{};            ///< The factor on `clearcoat`, in the red channel.
  Texture clearcoat_roughness_map{};  ///< The factor on `clearcoat_roughness`, in the green channel.
  Texture clearcoat_normal_map{};     ///< The clearcoat's normals. Without it, they are the mesh's.
  Texture sheen_color_map{};          ///< The factor on `sheen_color`, in sRGB.
  Texture sheen_roughness_map{};      ///< The factor on `sheen_roughness`, in the alpha channel.

  /// Returns pointers to all maps in declaration order, including those without an image.
  [[nodiscard]] std::array<const Texture*, 15> maps() const {
    return {&color_map,
            &metallic_roughness_map,
            &normal_map,
            &occlusion_map,
            &emissive_map,
            &height_map,
            &specular_map,
            &specular_color_map,
            &transmission_map,
            &thickness_map,
            &clearcoat_map,
            &clearcoat_roughness_map,
            &clearcoat_normal_map,
            &sheen_color_map,
            &sheen_roughness_map};
  }

  /// Whether what is behind the surface shows through it, by alpha blending or by transmission.
  [[nodiscard]] bool is_transparent() const {
    return alpha == AlphaMode::blend || (transmission > 0 && !unlit);
  }

  /// Compares two materials field by field. Images and shaders are compared by address.
  friend bool operator==(const Material&, const Material&) = default;
};

}  // namespace orrery
