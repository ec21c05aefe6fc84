// The messages between the library and orrery-assimp, the helper program. The request is a COLLADA file whose
// material ids are indices. The reply is `reply_signature`; an error message, which is empty on success; the
// image count, and the name and the embedded bytes of each image; and a MaterialRecord for each material. A
// string is a 64-bit size followed by its bytes. Both sides run on one machine, so numbers are native.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace orrery::detail::assets::assimp {

/// It must change whenever the layout of the reply does.
inline constexpr std::string_view reply_signature = "orrery-assimp 1\n";

/// Returns the CPU time that the helper may use for a request of `request_size` bytes.
constexpr std::size_t get_cpu_seconds_limit(std::size_t request_size) { return 5 + request_size / 250'000; }

/// Every bit pattern of the records is a valid object, because the reply is not trusted.
struct TextureRecord {
  static constexpr std::uint32_t repeat = 0;
  static constexpr std::uint32_t mirror = 1;
  static constexpr std::uint32_t clamp = 2;

  /// One more than an index into the images, or 0 if there is no texture.
  std::uint32_t image_number = 0;
  std::uint32_t uv_set = 0;
  std::array<std::uint32_t, 2> wrap_modes{};
  std::array<float, 2> scale{1, 1};
  std::array<float, 2> offset{};
  float rotation = 0;
};

struct MaterialRecord {
  std::array<float, 3> diffuse{};
  std::array<float, 3> emissive{};
  std::array<float, 3> specular{};
  float opacity = 1;
  float shininess = 0;
  std::uint32_t is_double_sided = 0;
  /// Whether there is a specular, ambient or reflection map, which Material cannot represent.
  std::uint32_t has_other_maps = 0;
  TextureRecord color_map{};
  TextureRecord emissive_map{};
  TextureRecord bump_map{};
  TextureRecord opacity_map{};
};

}  // namespace orrery::detail::assets::assimp
