// Unaligned loads of numbers in either byte order.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

namespace orrery::detail {

/// Returns the T that is stored at `bytes` in byte order `order`. `bytes` need not be aligned.
template <class T>
T load_number(const char* bytes, std::endian order = std::endian::little) {
  std::array<char, sizeof(T)> raw;
  std::memcpy(raw.data(), bytes, sizeof(T));
  if (order != std::endian::native) std::ranges::reverse(raw);
  return std::bit_cast<T>(raw);
}

/// The scalar types of PLY properties and glTF accessors. Integer types come first.
enum class NumberType : std::uint8_t { int8, uint8, int16, uint16, int32, uint32, float32, float64 };

inline bool is_integer(NumberType type) { return type < NumberType::float32; }

inline std::size_t get_byte_size(NumberType type) {
  static constexpr std::array<std::uint8_t, 8> sizes{1, 1, 2, 2, 4, 4, 4, 8};
  return sizes[std::to_underlying(type)];
}

/// Returns the number of type `type` at `bytes` as a double, which represents every NumberType exactly.
[[gnu::always_inline]] inline double load_number(NumberType type, const char* bytes,
                                                 std::endian order = std::endian::little) {
  switch (type) {
    case NumberType::int8: return load_number<std::int8_t>(bytes, order);
    case NumberType::uint8: return load_number<std::uint8_t>(bytes, order);
    case NumberType::int16: return load_number<std::int16_t>(bytes, order);
    case NumberType::uint16: return load_number<std::uint16_t>(bytes, order);
    case NumberType::int32: return load_number<std::int32_t>(bytes, order);
    case NumberType::uint32: return load_number<std::uint32_t>(bytes, order);
    case NumberType::float32: return load_number<float>(bytes, order);
    default: return load_number<double>(bytes, order);
  }
}

}  // namespace orrery::detail
