// A token-level mutator for text formats.
#include "fuzz.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace orrery::fuzz {
namespace {

/// Replacements for a numeric token: small values, and values near the limits of common number types.
constexpr auto boundary_numbers =
    std::to_array<std::string_view>({"0",          "1",           "2",
                                     "3",          "4",           "7",
                                     "-1",         "-0.0",        "0.5",
                                     "255",        "65536",       "1e-7",
                                     "1e7",        "1e-40",       "3e38",
                                     "-1e20",      "1e300",       "5e-324",
                                     "1e999",      "nan",         "1e-200",
                                     "-inf",       "99999",       "2147483647",
                                     "4294967296", "-2147483648", "9223372036854775807"});

/// Splits `text` at whitespace and at the punctuation of JSON, XML, YAML, TOML and OBJ.
std::vector<std::string_view> split_tokens(std::string_view text) {
  constexpr std::string_view delimiters = " \t\r\n\"'<>=,:[]{}/";
  std::vector<std::string_view> tokens;
  std::size_t begin = text.find_first_not_of(delimiters);
  while (begin != std::string_view::npos) {
    const std::size_t end = text.find_first_of(delimiters, begin);
    tokens.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(delimiters, end);
  }
  return tokens;
}

struct LineRange {
  std::size_t offset;
  std::size_t length;  ///< Includes the newline, if there is one.
};

/// Returns the line of `text` that contains `token`, which must be a view into `text`.
LineRange find_line(std::string_view text, std::string_view token) {
  // On the first line, rfind() returns npos, which wraps to 0.
  const std::size_t begin = text.rfind('\n', token.data() - text.data()) + 1;
  const std::size_t end = std::min(text.find('\n', begin), text.size() - 1) + 1;
  return {begin, end - begin};
}

}  // namespace

std::string mutate_text(std::string text, std::minstd_rand& random) {
  const std::vector<std::string_view> tokens = split_tokens(text);
  if (tokens.empty()) return text;
  const auto pick_random = [&](const auto& candidates) { return candidates[random() % candidates.size()]; };
  const std::string_view token = pick_random(tokens);
  const LineRange line = find_line(text, token);
  switch (random() % 8) {
    case 0:  // Deletes the line.
      return text.erase(line.offset, line.length);
    case 1:  // Inserts a copy of the line before a random line.
      return text.insert(find_line(text, pick_random(tokens)).offset, text.substr(line.offset, line.length));
    default: {  // Replaces the token.
      const bool is_number = token.find_first_of("-0123456789") == 0;
      const std::string replacement(is_number ? pick_random(boundary_numbers) : pick_random(tokens));
      return text.replace(token.data() - text.data(), token.size(), replacement);
    }
  }
}

}  // namespace orrery::fuzz
