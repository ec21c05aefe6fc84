#include <orrery/assets/image.hpp>
#include <orrery/core/error.hpp>

#include "assets/image/image_size.hpp"
#include "assets/image/stb_input.hpp"
#include "assets/image/validate.hpp"
#include "core/validate.hpp"
#include "io/binary_reader.hpp"
#include "io/error_context.hpp"
#include "io/mapped_file.hpp"

#include <libdeflate.h>
#include <webp/decode.h>

#include <climits>
#include <cstdlib>
#include <memory>

namespace orrery::detail::assets {
namespace {

/// Replaces stb's compressor, which is slower and compresses less. Returns a zlib stream that the caller must
/// free, or null if there is not enough memory.
unsigned char* compress_png_rows(const unsigned char* rows, int byte_count, int* stream_size, int level) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) return nullptr;
  const std::size_t capacity = libdeflate_zlib_compress_bound(compressor.get(), byte_count);
  auto* stream = static_cast<unsigned char*>(std::malloc(capacity));
  if (stream != nullptr)
    *stream_size =
        static_cast<int>(libdeflate_zlib_compress(compressor.get(), rows, byte_count, stream, capacity));
  return stream;
}

}  // namespace
}  // namespace orrery::detail::assets

// A private copy of stb, which a program's own copy and its global settings cannot affect.
#ifndef __clang_analyzer__  // The analyzer would report findings in stb itself.
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_TGA
#define STBI_ONLY_BMP
#define STBI_FAILURE_USERMSG
#define STBI_ASSERT(condition) static_cast<void>(0)  // Malformed files can fail stb's assertions.
#define STBI_MALLOC(size) std::calloc(size, 1)       // Malformed files can leave pixels unwritten.
#define STBI_REALLOC std::realloc
#define STBI_FREE std::free
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBIW_ZLIB_COMPRESS orrery::detail::assets::compress_png_rows
#include <stb_image.h>
#include <stb_image_write.h>

namespace orrery::detail::assets {
namespace {

/// Throws Error if a Huffman table in `jpeg` declares more than 256 codes, for which stb 2.27 writes past its
/// arrays. The scan visits the same markers as stb; see annex B of ITU-T T.81.
void validate_huffman_tables(std::string_view jpeg) {
  constexpr std::size_t define_huffman_table = 0xc4;
  constexpr std::size_t first_restart = 0xd0;
  constexpr std::size_t start_of_image = 0xd8;
  constexpr std::size_t end_of_image = 0xd9;
  const auto get_byte = [&](std::size_t offset) -> std::size_t {
    return offset < jpeg.size() ? static_cast<unsigned char>(jpeg[offset]) : 0;
  };
  for (std::size_t offset = 0; (offset = jpeg.find('\xff', offset)) != std::string_view::npos;) {
    const std::size_t marker = get_byte(++offset);
    if (marker == end_of_image) return;
    if (marker == 0 || marker == 0xff || (marker >= first_restart && marker <= start_of_image))
      continue;  // These markers have no length field.
    const std::size_t end = offset + 1 + 256 * get_byte(offset + 1) + get_byte(offset + 2);
    for (offset += 3; marker == define_huffman_table && offset < end;) {
      // A table is an identifier byte, the code count for each length from 1 to 16, and the symbols.
      std::size_t code_count = 0;
      for (std::size_t code_length = 1; code_length <= 16; ++code_length)
        code_count += get_byte(offset + code_length);
      if (code_count > 256) throw Error("the image cannot be decoded: it has an invalid Huffman table");
      offset += 17 + code_count;
    }
    offset = end;
  }
}

bool is_webp(std::string_view bytes) {
  return bytes.size() >= 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP";
}

glm::ivec2 read_webp_size(std::string_view bytes) {
  WebPBitstreamFeatures features{};
  if (load_number<std::uint32_t>(&bytes[4]) > bytes.size() - 8) throw Error("the image is truncated");
  if (WebPGetFeatures(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), &features) !=
      VP8_STATUS_OK)
    throw Error("the image cannot be decoded: its WebP header is malformed");
  if (features.has_animation != 0) throw Error("the image is an animated WebP, which is not supported");
  return {features.width, features.height};
}

/// Sets the pixels of `image`, whose size must be set, from the RGBA bytes at `data`.
void copy_pixels(const std::uint8_t* data, Image& image) {
  const auto* pixels = reinterpret_cast<const glm::u8vec4*>(data);
  image.pixels.assign(pixels, pixels + static_cast<std::ptrdiff_t>(image.width) * image.height);
}

Image decode_webp(std::string_view bytes) {
  Image image;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> data(
      WebPDecodeRGBA(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), &image.width,
                     &image.height),
      WebPFree);
  if (!data) throw Error("the image cannot be decoded: its WebP data is malformed");
  copy_pixels(data.get(), image);
  return image;
}

}  // namespace

glm::ivec2 read_image_size(std::string_view bytes) {
  if (bytes.size() > INT_MAX)
    throw_error("the encoded image must be at most 2 GB, got {} bytes", bytes.size());
  if (bytes.starts_with('\xff')) validate_huffman_tables(bytes);
  glm::ivec2 size(0);
  if (is_webp(bytes)) {
    size = read_webp_size(bytes);
  } else if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                                   static_cast<int>(bytes.size()), &size.x, &size.y, nullptr) == 0) {
    throw_error("not a PNG, JPEG, WebP, TGA or BMP image of at most {} pixels a side", Image::max_side);
  }
  const std::int64_t height = std::abs(std::int64_t{size.y});  // It is negative in a top-down BMP.
  if (std::min<std::int64_t>(size.x, height) < 1 ||
      std::max<std::int64_t>(size.x, height) > Image::max_side) {
    throw_error("the image declares {} x {} pixels; each side must be in [1, {}]", size.x, height,
                Image::max_side);
  }
  return {size.x, height};
}

}  // namespace orrery::detail::assets

namespace orrery {

using namespace detail;
using namespace detail::assets;

Image decode_image(std::string_view bytes) {
  const glm::dvec2 size = read_image_size(bytes);
  if (is_webp(bytes)) return decode_webp(bytes);
  // stb allocates the size that the header declares, so first check that the data can fill it. Deflate
  // expands a byte to at most 1,032 bytes, each of up to 8 pixels in a PNG; the other formats compress less.
  constexpr int max_deflate_ratio = 1032;
  if (size.x * size.y > static_cast<double>(bytes.size()) *
                            (bytes.starts_with("\x89PNG") ? 8 * max_deflate_ratio : max_deflate_ratio))
    throw Error("the image is truncated");
  const stbi_io_callbacks callbacks{StbInput::read, StbInput::skip, StbInput::at_end};
  StbInput input{bytes};
  Image image;
  const std::unique_ptr<stbi_uc, void (*)(void*)> data(
      stbi_load_from_callbacks(&callbacks, &input, &image.width, &image.height, nullptr, 4), stbi_image_free);
  if (input.overrun) throw Error("the image is truncated");
  if (!data) {
    const char* reason = stbi_failure_reason();
    throw Error(std::string("the image cannot be decoded: ") +
                (reason == nullptr ? "it is malformed" : reason));
  }
  copy_pixels(data.get(), image);
  return image;
}

Image read_image(const std::filesystem::path& file) {
  return with_file_context(file, [&] { return decode_image(MappedFile(file).bytes()); });
}

std::string to_png(const Image& image) {
  validate_image("image", image);
  // Limit the dimensions, because stb stores byte counts in an int.
  validate_range("image.width", image.width, Interval::closed(1, Image::max_side));
  validate_range("image.height", image.height, Interval::closed(1, Image::max_side));
  // These settings are global, so they are written once to avoid a data race. Trying every filter on every
  // row is slow and gains little.
  [[maybe_unused]] static const bool configured = [] {
    stbi_write_png_compression_level = 1;
    stbi_write_force_png_filter = 1;
    return true;
  }();
  int size = 0;
  const std::unique_ptr<unsigned char, void (*)(void*)> png(
      stbi_write_png_to_mem(&image.pixels[0].x, 0, image.width, image.height, 4, &size), std::free);
  if (!png) throw Error("there is not enough memory to encode the image");
  return {png.get(), png.get() + size};
}

Image inverted(Image image) {
  for (glm::u8vec4& pixel : image.pixels) pixel ^= glm::u8vec4(255, 255, 255, 0);
  return image;
}

}  // namespace orrery
