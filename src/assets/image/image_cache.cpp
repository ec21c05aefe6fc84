#include "assets/image/image_cache.hpp"

#include "assets/cache/shared_assets.hpp"
#include "assets/image/image_size.hpp"
#include "assets/image/texel_index.hpp"
#include "assets/model_builder.hpp"
#include "core/assert.hpp"
#include "geometry/numeric.hpp"
#include "io/mapped_file.hpp"

#include <tbb/parallel_for.h>
#include <glm/matrix.hpp>

#include <algorithm>
#include <numeric>
#include <set>

namespace orrery::detail::assets {
namespace {

/// The depth of black below white in a bump map, as a fraction of its width. No format specifies it.
constexpr float bump_depth = 0.005F;

/// Calls `function` with the encoded bytes of `source`. Throws Error if they cannot be read.
template <class Function>
auto with_encoded_bytes(const ImageSource& source, const Function& function) {
  if (!source.error.empty()) throw Error(source.error);
  if (!source.file.empty()) return function(MappedFile(source.file).bytes());
  return function(source.bytes.empty() ? source.borrowed_bytes : source.bytes);
}

glm::ivec2 get_texture_size(const Texture& texture) {
  return texture ? glm::ivec2(texture.image->width, texture.image->height) : glm::ivec2(1);
}

glm::u8vec4 to_texel(const glm::vec4& value) { return {glm::clamp(value, 0.0F, 1.0F) * 255.0F + 0.5F}; }

/// Returns the texel of `texture` that is nearest to the image coordinates `uv`, or white if it is empty.
glm::vec4 sample_nearest(const Texture& texture, const glm::vec2& uv) {
  if (!texture) return glm::vec4(1);
  const Image& image = *texture.image;
  const glm::vec2 texel = glm::floor(uv * glm::vec2(image.width, image.height));
  return glm::vec4(image.at(wrap_texel_index(texel.x, image.width, texture.sampler.wrap_u),
                            wrap_texel_index(texel.y, image.height, texture.sampler.wrap_v))) /
         255.0F;
}

/// How the texture `other` is resampled to the image coordinates of the texture `base`.
struct Resampling {
  /// From the image coordinates of `base` to those of `other`.
  glm::mat3x2 transform{1};
  /// The size of the merged image, in texels.
  glm::ivec2 size{0};
  /// Whether the merged image has every texel of both textures, at all UVs.
  bool is_exact = true;
};

Resampling plan_resampling(const Texture& base, const Texture& other) {
  constexpr float max_resampled_side = 4096;
  constexpr float max_norm = 1e6F;
  Resampling result{.size = glm::max(get_texture_size(base), get_texture_size(other))};
  if (!other) return result;
  const auto get_wraps = [](const Texture& texture) {
    return std::pair(texture.sampler.wrap_u, texture.sampler.wrap_v);
  };
  result.is_exact = base.uv_set == other.uv_set && get_wraps(base) == get_wraps(other);
  if (base.transform == other.transform) return result;

  const glm::mat3x2 transform = other.transform * glm::inverse(glm::mat3(base.transform));
  if (!is_finite(transform) ||
      glm::length(transform[0]) + glm::length(transform[1]) + glm::length(transform[2]) > max_norm)
    return {.size = result.size, .is_exact = false};
  result.transform = transform;
  result.is_exact = result.is_exact && get_wraps(base) == get_wraps(Texture());
  for (int axis = 0; axis < 2; ++axis) {
    const float side = std::round(glm::length(transform[axis] * glm::vec2(get_texture_size(other))));
    result.size[axis] = std::max(result.size[axis], static_cast<int>(std::min(side, max_resampled_side)));
    // The merged image tiles only if it spans a whole number of periods of `other`.
    result.is_exact = result.is_exact && side <= static_cast<float>(result.size[axis]) &&
                      glm::distance(transform[axis], glm::round(transform[axis])) < 1e-4F;
  }
  return result;
}

/// Whether most texels are predominantly blue, as in a tangent-space normal map.
bool is_normal_map(const Image& image) {
  const auto is_blue = [](const glm::u8vec4& texel) { return texel.b > std::max(texel.r, texel.g) + 32; };
  return 2 * std::ranges::count_if(image.pixels, is_blue) > std::ssize(image.pixels);
}

/// Returns the shared image with `key`. If there is none, it has `size` and the texels `compute_texel(x, y)`.
template <class ComputeTexel>
std::shared_ptr<const Image> share_derived_image(const AssetKey& key, const glm::ivec2& size,
                                                 const ComputeTexel& compute_texel) {
  return share_asset(key, [&] {
    auto image = std::make_shared<Image>(size.x, size.y);
    image->pixels.resize(static_cast<std::size_t>(size.x) * size.y);
    tbb::parallel_for(0, size.y, [&](int y) {
      for (int x = 0; x < size.x; ++x) image->at(x, y) = to_texel(compute_texel(x, y));
    });
    return image;
  });
}

}  // namespace

ImageCache::ImageCache(const MaterialSet& material_set, std::vector<std::string>& warnings)
    : warnings_(warnings), images_(material_set.images.size()) {
  std::set<std::uint32_t> used_images;
  for (const MaterialDesc& material : material_set.materials) {
    for (const TextureDesc* map : material.maps()) {
      if (map->image) used_images.insert(*map->image);
    }
  }
  std::vector<std::string> errors(images_.size());
  const auto try_with_image = [&](std::size_t i, const auto& function) {
    try {
      if (used_images.contains(i) && errors[i].empty()) with_encoded_bytes(material_set.images[i], function);
    } catch (const Error& error) {
      errors[i] = error.what();
    }
  };
  // Read every header first, so that the texel limit applies before any image is allocated.
  for (const std::uint32_t i : used_images) {
    glm::ivec2 size(0);
    try_with_image(i, [&](std::string_view bytes) { size = read_image_size(bytes); });
    add_to_texel_count(size);
  }
  const auto decode = [&](std::size_t i) {
    try_with_image(i, [&](std::string_view bytes) { images_[i] = decode_shared_image(bytes); });
  };
  // One image does not need the thread pool, which takes longer to start than a small model takes to read.
  if (used_images.size() == 1) decode(*used_images.begin());
  if (used_images.size() > 1) tbb::parallel_for(std::size_t{0}, images_.size(), decode);
  for (const std::uint32_t i : used_images) {
    if (!images_[i])
      warnings.push_back("the texture " + material_set.images[i].label + " is omitted: " + errors[i]);
  }
}

Texture ImageCache::get_texture(const TextureDesc& map) const {
  if (!map.image || !images_[*map.image]) return {};
  return {images_[*map.image], map.sampler, map.uv_set,
          is_finite(map.transform) ? map.transform : glm::mat3x2(1)};
}

Texture ImageCache::combine(const DerivedImageKey& key, const Texture& a, const Texture& b,
                            const std::function<glm::vec4(glm::vec4, glm::vec4)>& mix) {
  const auto count_repeats = [](const Texture& texture) {
    return std::abs(glm::determinant(glm::mat2(texture.transform)));
  };
  const bool is_a_base = a && (!b || count_repeats(a) <= count_repeats(b));
  Texture texture = is_a_base ? a : b;
  const Texture& other = is_a_base ? b : a;
  const Resampling resampling = plan_resampling(texture, other);
  constexpr std::string_view warning =
      "two maps of a material have different UV sets, wrap modes or transforms, and are merged approximately";
  if (!resampling.is_exact && !std::ranges::contains(warnings_, warning)) warnings_.emplace_back(warning);

  DerivedImageKey full_key = key;
  for (int column = 0; column < 3; ++column)
    full_key.second.append_range(std::array{resampling.transform[column].x, resampling.transform[column].y});
  full_key.second.append_range(std::array{static_cast<float>(is_a_base),
                                          static_cast<float>(other.sampler.wrap_u),
                                          static_cast<float>(other.sampler.wrap_v)});
  SharedImage& result = derived_images_[{full_key, a.image, b.image}];
  if (!result) {
    add_to_texel_count(resampling.size);
    result = share_derived_image(AssetKey("combined image")
                                     .add(full_key.first)
                                     .add(full_key.second)
                                     .add_image(a.image.get())
                                     .add_image(b.image.get()),
                                 resampling.size, [&](int x, int y) {
                                   const glm::vec2 uv = (glm::vec2(x, y) + 0.5F) / glm::vec2(resampling.size);
                                   const glm::vec2 other_uv = resampling.transform * glm::vec3(uv, 1);
                                   return mix(sample_nearest(a, is_a_base ? uv : other_uv),
                                              sample_nearest(b, is_a_base ? other_uv : uv));
                                 });
  }
  texture.image = result;
  return texture;
}

Texture ImageCache::to_normal_map(Texture bump) {
  SharedImage& result = derived_images_[{{"normals", {}}, bump.image, nullptr}];
  if (!result && is_normal_map(*bump.image)) result = bump.image;
  if (!result) {
    const glm::ivec2 size = get_texture_size(bump);
    add_to_texel_count(size);
    const auto sample_height = [&](int x, int y) {  // In texels.
      const glm::vec3 texel(bump.image->at((x + size.x) % size.x, (y + size.y) % size.y));
      return (texel.r + texel.g + texel.b) / (3 * 255) * bump_depth * static_cast<float>(size.x);
    };
    result = share_derived_image(AssetKey("normal map").add_image(bump.image.get()), size, [&](int x, int y) {
      const glm::vec3 normal(sample_height(x - 1, y) - sample_height(x + 1, y),
                             sample_height(x, y + 1) - sample_height(x, y - 1), 2);
      return glm::vec4(glm::normalize(normal) * 0.5F + 0.5F, 1);
    });
  }
  bump.image = result;
  return bump;
}

double ImageCache::compute_alpha_fraction(const Texture& texture, int min_alpha, int max_alpha) {
  ORRERY_ASSERT(texture && min_alpha >= 0 && min_alpha <= max_alpha && max_alpha <= 255);
  const auto [entry, inserted] = alpha_histograms_.try_emplace(texture.image);
  auto& histogram = entry->second;
  if (inserted) {
    for (const glm::u8vec4& texel : texture.image->pixels) ++histogram[texel.a];
  }
  return std::accumulate(histogram.begin() + min_alpha, histogram.begin() + max_alpha + 1, 0.0) /
         static_cast<double>(texture.image->pixels.size());
}

void ImageCache::add_to_texel_count(const glm::ivec2& size) {
  texel_count_ += static_cast<std::size_t>(size.x) * size.y;
  validate_count(texel_count_, model_limits::texels, "texels in the textures");
}

}  // namespace orrery::detail::assets
