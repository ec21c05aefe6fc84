#include "engine/scene_file/toml_table_reader.hpp"

#include "core/assert.hpp"
#include "io/text_scanner.hpp"

#include <locale>
#include <numeric>
#include <utility>

namespace orrery::detail::engine {
namespace {

constexpr std::size_t max_warning_count = 20;
/// An exclusive limit on real values, which keeps them finite in float.
constexpr double max_magnitude = 1e30;

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  for (TextScanner scanner(text); scanner.seek_token();) words.emplace_back(scanner.read_token());
  return words;
}

/// Whether the non-empty `word` occurs in `text`, delimited by spaces or by the ends of `text`.
bool contains_word(std::string_view text, std::string_view word) {
  if (word.empty()) return false;
  for (std::size_t begin = text.find(word); begin != std::string_view::npos;
       begin = text.find(word, begin + 1)) {
    const std::size_t end = begin + word.size();
    if ((begin == 0 || text[begin - 1] == ' ') && (end == text.size() || text[end] == ' ')) return true;
  }
  return false;
}

/// Converts "Camera::z_near" to "Camera  z near", so that `contains_word` finds the parts of an identifier.
std::string replace_separators_with_spaces(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](char c) { return std::string_view("_,;:.").contains(c); }, ' ');
  return result;
}

/// Converts "Material::roughness must be ..." to "roughness must be ...". A scene file has no C++ type names.
std::string_view strip_type_qualifier(std::string_view message) {
  const std::size_t separator = message.substr(0, message.find(' ')).find("::");
  return separator == std::string_view::npos ? message : message.substr(separator + 2);
}

/// Returns the case-insensitive Levenshtein distance between `a` and `b`.
std::size_t compute_edit_distance(std::string_view a, std::string_view b) {
  // One row of the Wagner-Fischer matrix, updated in place.
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char character : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const bool matches =
          std::tolower(character, std::locale::classic()) == std::tolower(b[j - 1], std::locale::classic());
      const std::size_t substitution_cost = diagonal + (matches ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({substitution_cost, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

/// Formats a scalar `value` for an error message, or names the type of any other value.
std::string describe_scalar(const toml::node& value) {
  if (value.is_integer()) return format_text("{}", value.as_integer()->get());
  if (value.is_floating_point()) return format_text("{}", value.as_floating_point()->get());
  if (value.is_boolean()) return value.as_boolean()->get() ? "true" : "false";
  if (value.is_string()) return quote_for_message(value.as_string()->get());
  if (value.is_array()) return format_text("an array of length {}", value.as_array()->size());
  return value.is_table() ? "a table" : "a date or time";
}

/// Formats `value` for an error message, including the elements of a short array.
std::string describe_value(const toml::node& value) {
  constexpr std::size_t max_listed_elements = 4;
  const toml::array* array = value.as_array();
  if (array == nullptr || array->size() > max_listed_elements) return describe_scalar(value);
  std::string elements;
  for (const toml::node& element : *array)
    elements += (elements.empty() ? "" : ", ") + describe_scalar(element);
  return format_text("[{}]", elements);
}

/// Describes the values that `TomlTableReader::read_numbers` accepts with these arguments.
std::string describe_expected_numbers(int min_count, int max_count, double max_integer) {
  const bool is_integer = max_integer > 0;
  const std::string range = is_integer ? format_text("in [0, {:.0f}]", max_integer)
                                       : format_text("in ({}, {})", -max_magnitude, max_magnitude);
  if (max_count == 1) return format_text("{} {}", is_integer ? "an integer" : "a number", range);
  const std::string length = min_count > 1 && min_count < max_count
                                 ? format_text("{} or {}", min_count, max_count)
                                 : format_text("{}", max_count);
  return format_text("{}an array of {} {} {}, such as {}", min_count == 1 ? "a number or " : "", length,
                     is_integer ? "integers" : "numbers", range, max_count == 2 ? "[1, 2]" : "[1, 0, 0]");
}

}  // namespace

std::string suggest_alternatives(std::string_view name, const std::vector<std::string>& candidates) {
  // Bounds the quadratic cost of the edit distance.
  constexpr std::size_t max_compared_length = 100;
  constexpr std::size_t max_listed_candidates = 40;
  if (candidates.empty()) return "";
  name = name.substr(0, max_compared_length);
  const auto compute_distance = [&](std::string_view candidate) {
    return compute_edit_distance(name, candidate.substr(0, max_compared_length));
  };
  const std::string& nearest = *std::ranges::min_element(candidates, {}, compute_distance);
  const std::size_t max_typo_distance = 1 + name.size() / 3;
  if (compute_distance(nearest) <= max_typo_distance || candidates.size() > max_listed_candidates)
    return format_text("; did you mean {}?", quote_for_message(nearest));
  std::string list;
  for (const std::string& candidate : candidates)
    list += (list.empty() ? "; choose from " : ", ") + quote_for_message(candidate);
  return list;
}

TomlTableReader::TomlTableReader(const toml::node& node, std::string_view allowed_keys,
                                 std::vector<std::string>& warnings)
    : table_(node.as_table()), warnings_(&warnings) {
  if (table_ == nullptr) {
    throw LineError(node.source(),
                    format_text("expected a table, such as {{ key = 1 }}, got {}", describe_value(node)));
  }
  for (const auto& [key, value] : *table_) {
    // A quoted key that contains a space could match two consecutive allowed keys.
    if (!contains_word(allowed_keys, key.str()) || key.str().contains(' ')) {
      throw LineError(key.source(), format_text("unknown key {}{}", quote_for_message(key.str()),
                                                suggest_alternatives(key.str(), split_words(allowed_keys))));
    }
  }
}

void TomlTableReader::for_each_table(std::string_view key, std::string_view allowed_keys,
                                     const std::function<void(const TomlTableReader&)>& visit) const {
  const auto visit_node = [&](const toml::node& node) {
    const TomlTableReader table = open_subtable(node, allowed_keys);
    table.with_line_context([&] { visit(table); });
  };
  const toml::node* value = find_value(key);
  if (value == nullptr) return;
  if (const toml::array* array = value->as_array()) {
    for (const toml::node& element : *array) visit_node(element);
  } else {
    visit_node(*value);
  }
}

bool TomlTableReader::has_any_key(std::string_view keys) const {
  return std::ranges::any_of(*table_,
                             [&](const auto& entry) { return contains_word(keys, entry.first.str()); });
}

const toml::source_region& TomlTableReader::get_location(std::string_view key) const {
  return has_key(key) ? find_value(key)->source() : table_->source();
}

std::string_view TomlTableReader::find_mentioned_key(std::string_view text) const {
  const std::string words = replace_separators_with_spaces(text);
  std::string_view longest_key;
  for (const auto& [key, value] : *table_) {
    // One-letter keys are skipped, because a joint's key "a" would match the English article.
    if (key.length() > std::max<std::size_t>(longest_key.size(), 1) &&
        contains_word(words, replace_separators_with_spaces(key.str())))
      longest_key = key.str();
  }
  return longest_key;
}

void TomlTableReader::throw_table_error(std::string_view message) const {
  throw LineError(table_->source(), message);
}

void TomlTableReader::throw_key_error(std::string_view key, std::string_view problem) const {
  throw LineError(get_location(key), format_text("{} {}", key, problem));
}

void TomlTableReader::throw_invalid_value(std::string_view key, std::string_view requirement) const {
  const std::string value = has_key(key) ? describe_value(*find_value(key)) : "no value";
  throw_key_error(key, format_text("must be {}, got {}", requirement, value));
}

void TomlTableReader::with_line_context(std::string_view key, const std::function<void()>& function) const {
  try {
    function();
  } catch (const LineError&) {
    throw;
  } catch (const Error& error) {
    throw LineError(get_location(key), error.what());
  }
}

void TomlTableReader::with_line_context(const std::function<void()>& function) const {
  try {
    function();
  } catch (const LineError&) {
    throw;
  } catch (const Error& error) {
    // An argument error has the form "<field> must ...", and keys are named after the fields. The subject is
    // searched first, because the rest of the message can mention other fields.
    const std::string_view message = strip_type_qualifier(error.what());
    std::string_view key = find_mentioned_key(message.substr(0, message.find(" must ")));
    if (key.empty()) key = find_mentioned_key(message);
    throw LineError(get_location(key), message);
  }
}

void TomlTableReader::warn_if_present(std::string_view keys, std::string_view problem) const {
  for (const auto& [key, value] : *table_) {
    if (warnings_->size() < max_warning_count && contains_word(keys, key.str()))
      warnings_->push_back(format_text("line {}: {} {}", value.source().begin.line, key.str(), problem));
  }
}

void TomlTableReader::reject_if_present(std::string_view keys, std::string_view problem) const {
  for (const auto& [key, value] : *table_) {
    if (contains_word(keys, key.str())) throw_key_error(key.str(), problem);
  }
}

void TomlTableReader::validate_numbers(std::string_view key, Interval range, std::string_view unit) const {
  const auto is_in_range = [&](const toml::node& number) {
    return range.contains(number.value_or(double{NAN}));
  };
  const toml::node& value = *find_value(key);
  const toml::array* array = value.as_array();
  if (!(array != nullptr ? std::ranges::all_of(*array, is_in_range) : is_in_range(value)))
    throw_invalid_value(key, describe_range(range, unit));
}

bool TomlTableReader::read(std::string_view key, bool& value) const {
  const toml::node* node = find_value(key);
  if (node == nullptr) return false;
  if (!node->is_boolean()) throw_invalid_value(key, "true or false, without quotes");
  value = node->value_or(false);
  return true;
}

bool TomlTableReader::read(std::string_view key, glm::bvec3& value) const {
  const toml::node* node = find_value(key);
  if (node == nullptr) return false;
  const toml::array* array = node->as_array();
  const bool has_components = array != nullptr && array->size() == 3;
  for (int i = 0; i < 3; ++i) {
    const toml::node& component = has_components ? (*array)[i] : *node;
    if (!component.is_boolean())
      throw_invalid_value(key, "true, false or an array of 3 booleans, such as [true, false, true]");
    value[i] = component.value_or(false);
  }
  return true;
}

bool TomlTableReader::read(std::string_view key, std::string& value) const {
  const toml::node* node = find_value(key);
  if (node == nullptr) return false;
  if (!node->is_string()) throw_invalid_value(key, "a quoted string");
  value = node->value_or(std::string());
  return true;
}

bool TomlTableReader::read_numbers(std::string_view key, glm::dvec4& numbers, int min_count, int max_count,
                                   double max_integer) const {
  ORRERY_ASSERT(min_count >= 1 && min_count <= max_count && max_count <= 4);
  const toml::node* node = find_value(key);
  if (node == nullptr) return false;
  const auto try_read_number = [&](const toml::node& element, double& number) {
    number = element.is_number() ? element.value_or(double{NAN}) : NAN;
    return max_integer > 0 ? number >= 0 && number <= max_integer && number == std::floor(number)
                           : std::abs(number) < max_magnitude;
  };
  bool is_valid = min_count == 1 && try_read_number(*node, numbers.x);
  if (is_valid) numbers = glm::dvec4(numbers.x);
  if (const toml::array* array = node->as_array(); array != nullptr && max_count > 1) {
    const auto count = static_cast<int>(array->size());
    is_valid = count == max_count || (count == min_count && min_count > 1);
    for (int i = 0; i < count && is_valid; ++i) is_valid = try_read_number((*array)[i], numbers[i]);
  }
  if (!is_valid) throw_invalid_value(key, describe_expected_numbers(min_count, max_count, max_integer));
  return true;
}

void TomlTableReader::read_pair(std::string_view key, glm::vec2& pair) const {
  if (glm::dvec4 numbers(0); read_numbers(key, numbers, 1, 2)) pair = numbers;
}

void TomlTableReader::read_color(std::string_view key, glm::vec4& color) const {
  glm::dvec4 numbers(1);
  if (!read_numbers(key, numbers, 3, 4)) return;
  if (std::min({numbers.r, numbers.g, numbers.b, numbers.a}) < 0) throw_invalid_value(key, "non-negative");
  color = numbers;
}

void TomlTableReader::read_color(std::string_view key, glm::vec3& color) const {
  glm::vec4 rgba(color, 1);
  read_color(key, rgba);
  color = rgba;
}

int TomlTableReader::read_enum_index(std::string_view key, std::string_view names, int default_index) const {
  std::string name;
  if (!read(key, name)) return default_index;
  const std::vector<std::string> candidates = split_words(names);
  const auto iterator = std::ranges::find(candidates, name);
  if (iterator == candidates.end()) {
    throw_key_error(
        key, format_text("cannot be {}{}", quote_for_message(name), suggest_alternatives(name, candidates)));
  }
  return static_cast<int>(iterator - candidates.begin());
}

}  // namespace orrery::detail::engine
