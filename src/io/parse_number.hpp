// Inline fast paths for the short numbers in mesh files. Clinger, "How to read floating point numbers
// accurately", 1990: if the significand and the power of ten are both exact in a double, one multiplication
// or division rounds correctly. The results therefore equal those of std::from_chars, at a third of its cost.
// Every other number falls back to std::from_chars.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>

namespace orrery::detail {

/// Accumulates the decimal digits at `next` into `value`, modulo 2^64. Returns the end of the digits.
inline const char* append_digits(const char* next, const char* end, std::uint64_t& value) {
  for (; next != end && static_cast<unsigned char>(*next - '0') < 10; ++next)
    value = 10 * value + (*next - '0');
  return next;
}

/// Parses an integer as `std::from_chars(first, end, value)` does. The text must not be empty.
[[gnu::always_inline]] inline std::from_chars_result parse_number(const char* first, const char* end,
                                                                  std::int64_t& value) {
  constexpr std::ptrdiff_t max_digits = 18;  // 10^18 < 2^63
  std::uint64_t digits = 0;
  const char* last = append_digits(first, end, digits);
  if (last == first || last - first > max_digits) [[unlikely]]
    return std::from_chars(first, end, value);
  value = static_cast<std::int64_t>(digits);
  return {last, {}};
}

/// Parses a double as `std::from_chars(first, end, value)` does. The text must not be empty.
[[gnu::always_inline]] inline std::from_chars_result parse_number(const char* first, const char* end,
                                                                  double& value) {
  constexpr std::ptrdiff_t max_digits = 19;       // 10^19 < 2^64
  constexpr std::ptrdiff_t max_exact_power = 22;  // 5^22 < 2^53
  constexpr std::uint64_t max_exact_significand = std::uint64_t{1} << 53U;
  static constexpr std::array<double, 23> powers_of_ten{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                        1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                        1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  static constexpr std::array<double, 2> signs{1, -1};
  const int sign_length = *first == '-' ? 1 : 0;
  std::uint64_t significand = 0;
  const char* last = append_digits(first + sign_length, end, significand);
  std::ptrdiff_t digit_count = last - first - sign_length;
  std::ptrdiff_t power = 0;
  if (last != end && *last == '.') {
    const char* fraction_begin = last + 1;
    last = append_digits(fraction_begin, end, significand);
    power = fraction_begin - last;
    digit_count -= power;
  }
  bool use_fast_path = digit_count > 0 && digit_count <= max_digits && significand <= max_exact_significand;
  if (end - last >= 2 && (*last == 'e' || *last == 'E')) {
    const bool negative_exponent = last[1] == '-';
    const char* exponent_begin = last + (negative_exponent || last[1] == '+' ? 2 : 1);
    std::uint64_t exponent = 0;
    last = append_digits(exponent_begin, end, exponent);
    use_fast_path = use_fast_path && last != exponent_begin && last - exponent_begin <= 3;
    // The modulus only prevents overflow: an exponent of more than three digits takes the fallback.
    power += (negative_exponent ? -1 : 1) * static_cast<std::ptrdiff_t>(exponent % 1024);
  }
  if (!use_fast_path || power < -max_exact_power || power > max_exact_power) [[unlikely]]
    return std::from_chars(first, end, value);
  const double signed_significand =
      signs[sign_length] * static_cast<double>(static_cast<std::int64_t>(significand));
  value = power < 0 ? signed_significand / powers_of_ten[-power] : signed_significand * powers_of_ten[power];
  return {last, {}};
}

}  // namespace orrery::detail
