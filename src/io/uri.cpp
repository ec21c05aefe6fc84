#include "io/uri.hpp"

#include "io/text_scanner.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace orrery::detail {
namespace {

/// Decodes `text`, and skips padding and every other character outside the base64 alphabet.
std::string decode_base64(std::string_view text) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<std::size_t, 256> digit_values{};
  digit_values.fill(alphabet.size());
  for (std::size_t i = 0; i < alphabet.size(); ++i) digit_values[alphabet[i]] = i;
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3 + 2);
  std::size_t bits = 0;
  std::size_t bit_count = 0;
  for (const unsigned char c : text) {
    if (digit_values[c] == alphabet.size()) continue;
    bits = bits << 6U | digit_values[c];
    bit_count += 6;
    if (bit_count >= 8) {
      bit_count -= 8;
      bytes += static_cast<char>(bits >> bit_count);
    }
  }
  return bytes;
}

}  // namespace

std::string decode_percent_escapes(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char* digits = text.data() + i + 1;
    std::uint8_t byte = 0;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return decoded;
}

std::filesystem::path uri_to_path(std::string_view uri) {
  constexpr std::string_view whitespace = " \t\r\n";
  std::string path(uri.substr(0, uri.find_last_not_of(whitespace) + 1));
  path.erase(0, path.find_first_not_of(whitespace));
  std::ranges::replace(path, '\\', '/');
  return decode_percent_escapes(path);
}

bool is_data_uri(std::string_view uri) { return equals_ignoring_case(uri.substr(0, 5), "data:"); }

std::string decode_data_uri(std::string_view uri) {
  const std::string_view header = uri.substr(0, uri.find(','));
  const std::string_view payload = uri.substr(std::min(header.size() + 1, uri.size()));
  if (!equals_ignoring_case(header.substr(header.rfind(';') + 1), "base64"))
    return decode_percent_escapes(payload);
  return payload.contains('%') ? decode_base64(decode_percent_escapes(payload)) : decode_base64(payload);
}

}  // namespace orrery::detail
