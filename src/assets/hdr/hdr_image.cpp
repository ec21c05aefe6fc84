// Ward, "Real pixels", Graphics Gems II, 1991. This file has its own directory, and so its own unity
// translation unit, because it configures stb differently from image/image.cpp.
#include <orrery/assets/hdr_image.hpp>
#include <orrery/assets/image.hpp>

#include "assets/image/stb_input.hpp"
#include "core/format.hpp"
#include "io/error_context.hpp"
#include "io/mapped_file.hpp"

#include <algorithm>
#include <climits>
#include <memory>

#ifndef __clang_analyzer__  // The analyzer would report findings in stb itself.
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_NO_STDIO
#define STBI_ONLY_HDR
#define STBI_FAILURE_USERMSG
#include <stb_image.h>

namespace orrery {

using namespace detail;
using detail::assets::StbInput;

namespace {

/// Calls `StbInput::read`, and supplies nonzero padding past the end of the input. stb would otherwise read
/// zeros, which are runs of length 0 that never complete a row.
int read_with_padding(void* user_data, char* out, int size) {
  if (const int count = StbInput::read(user_data, out, size); count > 0) return count;
  std::fill_n(out, size, '\x01');
  return size;
}

/// Throws Error unless the header of `bytes` declares a size that is valid and that the data can fill.
void validate_hdr_header(std::string_view bytes) {
  if (bytes.size() > INT_MAX) throw_error("the file must be at most 2 GB, got {} bytes", bytes.size());
  int width = 0;
  int height = 0;
  if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()),
                            &width, &height, nullptr) == 0) {
    throw Error("not a Radiance .hdr image with FORMAT=32-bit_rle_rgbe and the orientation -Y +X");
  }
  if (std::min(width, height) < 1 || std::max(width, height) > Image::max_side)
    throw_error("the image declares {} x {} pixels; each side must be in [1, {}]", width, height,
                Image::max_side);
  // A run of 127 pixels takes two bytes in each of four channels.
  constexpr std::size_t max_pixels_per_byte = 16;
  if (static_cast<std::size_t>(width) * height > max_pixels_per_byte * bytes.size())
    throw Error("the image is truncated");
}

HdrImage decode_hdr_image(std::string_view bytes) {
  validate_hdr_header(bytes);
  const stbi_io_callbacks callbacks{read_with_padding, StbInput::skip, StbInput::at_end};
  StbInput input{bytes};
  HdrImage image;
  const std::unique_ptr<float, void (*)(void*)> data(
      stbi_loadf_from_callbacks(&callbacks, &input, &image.width, &image.height, nullptr, 3),
      stbi_image_free);
  if (input.overrun) throw Error("the image is truncated");
  if (!data) throw_error("the image cannot be decoded: {}", stbi_failure_reason());
  const auto* pixels = reinterpret_cast<const glm::vec3*>(data.get());
  image.pixels.assign(pixels, pixels + static_cast<std::ptrdiff_t>(image.width) * image.height);
  return image;
}

}  // namespace

HdrImage read_hdr_image(const std::filesystem::path& file) {
  return with_file_context(file, [&] { return decode_hdr_image(MappedFile(file).bytes()); });
}

}  // namespace orrery
