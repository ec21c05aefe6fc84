#include "engine/scene_file/toml_parser.hpp"

#include "core/format.hpp"
#include "engine/scene_file/toml_table_reader.hpp"

namespace orrery::detail::engine {
namespace {

constexpr std::ptrdiff_t max_nesting_depth = 16;
constexpr std::size_t max_value_count = 10'000'000;

/// Returns the index of the last closing quote of the TOML string that opens at `start`, or `text.size()` if
/// the string is unterminated.
std::size_t find_string_end(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const bool is_multiline = text.substr(start).starts_with(std::string(3, quote));
  const std::string delimiter(is_multiline ? 3 : 1, quote);
  for (std::size_t i = start + delimiter.size(); i < text.size(); ++i) {
    if (quote == '"' && text[i] == '\\') {
      ++i;
    } else if (text.substr(i).starts_with(delimiter)) {
      // A multi-line string may end with extra quotes before its delimiter.
      return std::min(text.find_first_not_of(quote, i), text.size()) - 1;
    }
  }
  return text.size();
}

/// Throws Error if parsing `text` could exhaust the stack or memory. toml++ recurses without a limit on each
/// component of a dotted key, and allocates about 100 bytes per value.
void validate_toml_limits(std::string_view text) {
  std::ptrdiff_t key_depth = 1;
  std::ptrdiff_t bracket_depth = 0;
  std::size_t value_count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    switch (text[i]) {
      case '#': i = std::min(text.find('\n', i), text.size()) - 1; break;
      case '"':
      case '\'': i = find_string_end(text, i); break;
      case '[':
      case '{':
        ++bracket_depth;
        ++value_count;
        break;
      case ']':
      case '}': --bracket_depth; break;
      case ',':
      case '=':
        key_depth = 1;
        ++value_count;
        break;
      case '\n': key_depth = 1; break;
      case '.': ++key_depth; break;
      default: continue;
    }
    if (std::max(key_depth, bracket_depth) <= max_nesting_depth && value_count <= max_value_count) continue;
    const std::ptrdiff_t line = 1 + std::ranges::count(text.substr(0, i), '\n');
    if (value_count > max_value_count)
      throw_error("line {}: the file exceeds the limit of {} values", line, max_value_count);
    throw_error("line {}: keys or brackets exceed the nesting limit of {} levels", line, max_nesting_depth);
  }
}

/// Returns "; <correction>" if the toml++ error `description` indicates a common mistake, and otherwise "".
std::string suggest_syntax_fix(std::string_view description) {
  constexpr const char* path_hint = "write paths with / instead";
  constexpr const char* literal_hint = "strings need straight quotes, and true and false are lower case";
  for (const auto& [pattern, hint] :
       {std::pair("escape", path_hint),
        {"unicode scalar", path_hint},
        {"digit, saw '.'", "write 0.5, not .5"},
        {"redefine existing table", "to repeat a table, write [[name]] above each one"},
        {"determine value type", literal_hint},
        {"parsing boolean", literal_hint},
        {"saw ','", "an array needs brackets, and the decimal separator is a point"}}) {
    if (description.contains(pattern)) return format_text("; {}", hint);
  }
  return "";
}

}  // namespace

toml::table parse_toml(std::string_view text) {
  validate_toml_limits(text);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw LineError(error.source(),
                    std::string(error.description()) + suggest_syntax_fix(error.description()));
  }
}

}  // namespace orrery::detail::engine
