#pragma once

#include "assets/material/material_desc.hpp"

#include <functional>

namespace orrery::detail::assets {

/// The decoded images of one model and the images derived from them. They are shared with other models
/// through the asset cache. A method throws Error if their total exceeds `model_limits::texels`.
class ImageCache {
 public:
  /// Decodes in parallel the images that `material_set` uses. Appends to `warnings`, which must outlive
  /// the cache, for each unreadable one.
  ImageCache(const MaterialSet& material_set, std::vector<std::string>& warnings);

  /// Returns the texture for `map`, which is empty if `map` has no image or the image is unreadable.
  [[nodiscard]] Texture get_texture(const TextureDesc& map) const;

  /// Identifies a derived image: the name of the operation, and its parameters.
  using DerivedImageKey = std::pair<std::string_view, std::vector<float>>;

  /// Returns a texture whose texels are `mix` of the texels of `a` and `b`, in [0, 1]. An empty texture
  /// counts as white. The result has the sampler and UV mapping of the texture that repeats less often, or
  /// else of `a`, and the other is resampled to match. Adds a warning if one image cannot represent both.
  Texture combine(const DerivedImageKey& key, const Texture& a, const Texture& b,
                  const std::function<glm::vec4(glm::vec4, glm::vec4)>& mix);

  /// Returns `bump` if it is already a normal map, and otherwise the normal map of its brightness as a height
  /// field.
  Texture to_normal_map(Texture bump);

  /// Returns the fraction of the texels of `texture` whose alpha is in [min_alpha, max_alpha].
  double compute_alpha_fraction(const Texture& texture, int min_alpha, int max_alpha);

 private:
  using SharedImage = std::shared_ptr<const Image>;

  void add_to_texel_count(const glm::ivec2& size);

  std::vector<std::string>& warnings_;
  std::vector<SharedImage> images_;
  std::map<std::tuple<DerivedImageKey, SharedImage, SharedImage>, SharedImage> derived_images_;
  std::map<SharedImage, std::array<std::uint32_t, 256>> alpha_histograms_;
  std::size_t texel_count_ = 0;
};

}  // namespace orrery::detail::assets
