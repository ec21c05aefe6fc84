#include "render/gl/textures.hpp"

#include "assets/image/resample.hpp"
#include "core/assert.hpp"

#include <glm/glm.hpp>
#include <glm/gtc/color_space.hpp>

namespace orrery::detail::render {
namespace {

glm::vec4 decode(const glm::u8vec4& pixel, bool srgb) {
  const glm::vec4 value = glm::vec4(pixel) / 255.0F;
  return srgb ? glm::convertSRGBToLinear(value) : value;
}

/// Downsamples non-colour data with an unweighted box filter on each channel.
Image downsample_data(const Image& image, const glm::ivec2& size) {
  ORRERY_ASSERT(size.x <= image.width && size.y <= image.height);
  std::vector<glm::dvec4> sums(static_cast<std::size_t>(size.x) * size.y, glm::dvec4(0));
  std::vector<double> counts(sums.size());
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const std::size_t cell =
          std::int64_t{y} * size.y / image.height * size.x + std::int64_t{x} * size.x / image.width;
      sums[cell] += image.at(x, y);
      ++counts[cell];
    }
  }
  Image result{size.x, size.y};
  for (std::size_t cell = 0; cell < sums.size(); ++cell)
    result.pixels.emplace_back(sums[cell] / counts[cell] + 0.5);
  return result;
}

/// Downsamples colours weighted by alpha. Texels with zero alpha get the minimum weight instead of none,
/// because an opaque material shows their colour.
Image downsample_colors(Image image, const glm::ivec2& size) {
  for (glm::u8vec4& pixel : image.pixels) pixel.a = std::max<std::uint8_t>(pixel.a, 1);
  image = assets::resample(image, {0, 0}, {image.width, image.height}, size, false);
  for (glm::u8vec4& pixel : image.pixels) pixel.a = pixel.a == 1 ? 0 : pixel.a;
  return image;
}

/// Gives each texel with zero alpha the mean colour of the visible texels in the smallest aligned block
/// around it that has any: the pull-push algorithm of Gortler and others, "The lumigraph", 1996.
void dilate_colors(Image& image) {
  if (image.pixels.size() == 1 ||
      std::ranges::none_of(image.pixels, [](const glm::u8vec4& pixel) { return pixel.a == 0; }))
    return;
  Image coarse{(image.width + 1) / 2, (image.height + 1) / 2};
  for (int y = 0; y < image.height; y += 2) {
    for (int x = 0; x < image.width; x += 2) {
      glm::ivec4 sum(0);
      for (int i = 0; i < 4; ++i) {
        const glm::ivec4 pixel =
            image.at(std::min(x + i % 2, image.width - 1), std::min(y + i / 2, image.height - 1));
        sum += pixel.a * glm::ivec4(glm::ivec3(pixel), 1);
      }
      coarse.pixels.emplace_back(glm::ivec3(sum) / std::max(sum.a, 1), (sum.a + 3) / 4);
    }
  }
  dilate_colors(coarse);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (image.at(x, y).a == 0) image.at(x, y) = {glm::u8vec3(coarse.at(x / 2, y / 2)), 0};
    }
  }
}

}  // namespace

gl::Texture upload_image(const Image& image, Encoding encoding, DeviceCapabilities& capabilities) {
  const glm::ivec2 source_size(image.width, image.height);
  const int side =
      std::max(capabilities.clamp_to_limit(&Limits::texture_size, std::max(source_size.x, source_size.y),
                                           "shrank a texture"),
               1);
  const glm::ivec2 size = glm::min(source_size, side);
  const bool is_data = encoding == Encoding::linear || encoding == Encoding::red;
  Image resampled;
  if (encoding == Encoding::premultiplied) {
    resampled = assets::resample(image, {0, 0}, source_size, size, true);
  } else if (size != source_size) {
    resampled = is_data ? downsample_data(image, size) : downsample_colors(image, size);
  } else if (encoding == Encoding::dilated) {
    resampled = image;
  }
  if (encoding == Encoding::dilated) dilate_colors(resampled);
  const GLint data_format = encoding == Encoding::red ? GL_R8 : GL_RGBA8;

  gl::Texture texture;
  gl::bind(0, GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, is_data ? data_format : GL_SRGB8_ALPHA8, size.x, size.y, 0, GL_RGBA,
               GL_UNSIGNED_BYTE, (resampled.pixels.empty() ? image : resampled).pixels.data());
  glGenerateMipmap(GL_TEXTURE_2D);
  gl::check_memory("a texture");
  return texture;
}

gl::Texture upload_coverage(const Image& image, int min_alpha, DeviceCapabilities& capabilities) {
  Image coverage = image;
  for (glm::u8vec4& pixel : coverage.pixels) pixel.r = pixel.a >= min_alpha ? 255 : 0;
  return upload_image(coverage, Encoding::red, capabilities);
}

DeviceEnvironment upload_environment(const HdrImage& image, DeviceCapabilities& capabilities) {
  // A coarser level 0 would also blur the reflections of smooth surfaces.
  constexpr int min_preferred_height = 128;
  int height = static_cast<int>(
      std::bit_ceil<unsigned>(std::clamp(image.height, min_preferred_height, max_environment_height)));
  const int max_side =
      capabilities.clamp_to_limit(&Limits::texture_size, get_atlas_size(height).y, "shrank the environment");
  while (height > min_environment_height && get_atlas_size(height).y > max_side) height /= 2;
  const EnvironmentAtlas atlas = make_environment_atlas(image, height);
  DeviceEnvironment environment{{}, height, atlas.scale};
  gl::bind(0, GL_TEXTURE_2D, environment.texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA16F, atlas.image.width, atlas.image.height, 0, GL_RGB, GL_FLOAT,
               atlas.image.pixels.data());
  gl::set_bilinear_clamped();
  gl::check_memory("the environment");
  return environment;
}

gl::Sampler make_sampler(const Sampler& sampler) {
  constexpr std::array wraps{GL_REPEAT, GL_MIRRORED_REPEAT, GL_CLAMP_TO_EDGE};
  constexpr std::array filters{GL_LINEAR,
                               GL_NEAREST,
                               GL_LINEAR_MIPMAP_LINEAR,
                               GL_NEAREST_MIPMAP_LINEAR,
                               GL_LINEAR_MIPMAP_NEAREST,
                               GL_NEAREST_MIPMAP_NEAREST};
  const auto index = [](auto choice) { return static_cast<std::size_t>(choice); };
  const int minify = filters[index(sampler.minify) + (sampler.mipmaps ? 2 + 2 * index(sampler.mipmap) : 0)];
  gl::Sampler name;
  glSamplerParameteri(name, GL_TEXTURE_WRAP_S, wraps[index(sampler.wrap_u)]);
  glSamplerParameteri(name, GL_TEXTURE_WRAP_T, wraps[index(sampler.wrap_v)]);
  glSamplerParameteri(name, GL_TEXTURE_MAG_FILTER, filters[index(sampler.magnify)]);
  glSamplerParameteri(name, GL_TEXTURE_MIN_FILTER, minify);
  return name;
}

glm::vec4 compute_mean_color(const Image& image, bool srgb) {
  constexpr std::size_t count = 4096;
  glm::vec4 sum(0);
  // A prime stride avoids aliasing with a periodic pattern.
  for (std::size_t i = 0; i < count; ++i)
    sum += decode(image.pixels[i * 1'000'003 % image.pixels.size()], srgb);
  return sum / float{count};
}

}  // namespace orrery::detail::render
