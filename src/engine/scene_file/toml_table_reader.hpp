// Typed access to TOML tables, with errors that give the key and its line number.
#pragma once

#include <orrery/core/error.hpp>

#include "core/format.hpp"
#include "core/validate.hpp"

#include <toml++/toml.h>
#include <glm/glm.hpp>

#include <algorithm>
#include <functional>
#include <map>

namespace orrery::detail::engine {

/// An Error whose message starts with a line number.
class LineError : public Error {
 public:
  LineError(const toml::source_region& location, std::string_view message)
      : Error(format_text("line {}: {}", location.begin.line, message)) {}
};

/// Returns a suffix for an error about the unknown `name`: "; did you mean ...?" with the most similar of
/// `candidates`, or a list of them if none is similar.
std::string suggest_alternatives(std::string_view name, const std::vector<std::string>& candidates);

/// Reads one table of a scene file. A parameter that lists keys or names separates them with spaces.
///
/// Each `read` function leaves its output unchanged if `key` is absent, and throws LineError if the value has
/// the wrong type or is out of range. A `bool` result tells whether `key` was present.
class TomlTableReader {
 public:
  /// Throws LineError if `node` is not a table, or has a key outside `allowed_keys`. `node` and `warnings`
  /// must outlive the reader.
  TomlTableReader(const toml::node& node, std::string_view allowed_keys, std::vector<std::string>& warnings);

  /// Returns a reader for the nested table `node` that shares this reader's warnings.
  [[nodiscard]] TomlTableReader open_subtable(const toml::node& node, std::string_view allowed_keys) const {
    return {node, allowed_keys, *warnings_};
  }
  /// Calls `visit`, within `with_line_context`, on the table [key] or on each table of the array [[key]].
  void for_each_table(std::string_view key, std::string_view allowed_keys,
                      const std::function<void(const TomlTableReader&)>& visit) const;

  /// Returns the value of `key`, or null if it is absent.
  [[nodiscard]] const toml::node* find_value(std::string_view key) const { return table_->get(key); }
  [[nodiscard]] bool has_key(std::string_view key) const { return find_value(key) != nullptr; }
  [[nodiscard]] bool has_any_key(std::string_view keys) const;

  /// Throws LineError with `message`, at the table's first line.
  [[noreturn]] void throw_table_error(std::string_view message) const;
  /// Throws LineError with "<key> <problem>", at the line of `key`, or at the table's if `key` is absent.
  [[noreturn]] void throw_key_error(std::string_view key, std::string_view problem) const;
  /// Throws LineError with "<key> must be <requirement>, got <value>".
  [[noreturn]] void throw_invalid_value(std::string_view key, std::string_view requirement) const;
  /// Calls `function`, and rethrows an Error from it as a LineError at the line of `key`.
  void with_line_context(std::string_view key, const std::function<void()>& function) const;
  /// Calls `function`, and rethrows an Error from it as a LineError. The line is that of the key which the
  /// message names, or the table's if it names none.
  void with_line_context(const std::function<void()>& function) const;
  /// Adds the warning "<key> <problem>" for each of `keys` that is present, up to a limit per file.
  void warn_if_present(std::string_view keys, std::string_view problem) const;
  /// Throws LineError with "<key> <problem>" if one of `keys` is present.
  void reject_if_present(std::string_view keys, std::string_view problem) const;

  bool read(std::string_view key, bool& value) const;
  /// Reads three booleans, or one that sets every component of `value`.
  bool read(std::string_view key, glm::bvec3& value) const;
  bool read(std::string_view key, std::string& value) const;
  /// Reads one number. If `T` is an integer type, the number must be a non-negative integer.
  template <class T>
    requires std::is_arithmetic_v<T>
  bool read(std::string_view key, T& value) const {
    glm::vec<1, T> vector(value);
    const bool is_present = read(key, vector);
    value = vector.x;
    return is_present;
  }
  template <int N, class T>
  bool read(std::string_view key, glm::vec<N, T>& value) const {
    glm::dvec4 numbers;
    if (!read_numbers(key, numbers, N, N, std::is_integral_v<T> ? std::numeric_limits<T>::max() : 0))
      return false;
    value = glm::vec<N, T>(numbers);
    return true;
  }
  template <class T>
  bool read(std::string_view key, std::optional<T>& value) const {
    return has_key(key) && read(key, value.emplace());
  }
  /// Reads an array of either `min_count` or `max_count` elements into the first components of `numbers`. If
  /// `min_count` is 1, the short form is a scalar, which is copied to every component. If `max_integer` is
  /// positive, the elements must be integers in [0, max_integer].
  bool read_numbers(std::string_view key, glm::dvec4& numbers, int min_count, int max_count,
                    double max_integer = 0) const;
  /// Reads a scalar or vector whose components are in `range`. The error message gives `range` in `unit`.
  template <class T>
  bool read_in_range(std::string_view key, T& value, Interval range, std::string_view unit) const {
    if (!read(key, value)) return false;
    validate_numbers(key, range, unit);
    return true;
  }
  /// Reads a scalar or vector in degrees, and converts it to `radians`.
  template <class T>
  void read_angle(std::string_view key, T& radians) const {
    if (read(key, radians)) radians = glm::radians(radians);
  }
  /// Reads an angle in [0, max_degrees], and converts it to `radians`. Checking the range here lets the error
  /// message use degrees.
  template <class T>
  void read_angle(std::string_view key, T& radians, int max_degrees) const {
    if (read_in_range(key, radians, Interval::closed(0, max_degrees), "degrees"))
      radians = glm::radians(radians);
  }
  /// Reads two numbers, or a scalar that sets both components of `pair`.
  void read_pair(std::string_view key, glm::vec2& pair) const;
  /// Reads a non-negative RGB or RGBA colour. Alpha defaults to 1.
  void read_color(std::string_view key, glm::vec4& color) const;
  /// Reads a non-negative RGB or RGBA colour, and discards its alpha.
  void read_color(std::string_view key, glm::vec3& color) const;

  /// Returns the index in `names` of the string at `key`, or `default_index` if `key` is absent.
  [[nodiscard]] int read_enum_index(std::string_view key, std::string_view names, int default_index) const;
  /// Returns the element of `definitions` that the string at `key` names. Throws LineError if there is none.
  template <class T>
  [[nodiscard]] const T& resolve_reference(std::string_view key,
                                           const std::map<std::string, T>& definitions) const {
    std::string name;
    read(key, name);
    if (const auto iterator = definitions.find(name); iterator != definitions.end()) return iterator->second;
    std::vector<std::string> defined_names;
    defined_names.reserve(definitions.size());
    for (const auto& definition : definitions) defined_names.push_back(definition.first);
    throw_key_error(key, format_text("refers to \"{}\", which this file does not define{}", name,
                                     suggest_alternatives(name, defined_names)));
  }

 private:
  /// Throws LineError unless `range` contains the value of `key`, or each of its elements. `key` must be a
  /// number or an array of numbers.
  void validate_numbers(std::string_view key, Interval range, std::string_view unit) const;
  /// Returns the location of the value of `key`, or of the table if `key` is absent.
  [[nodiscard]] const toml::source_region& get_location(std::string_view key) const;
  /// Returns the longest key of this table that `text` mentions, or an empty string.
  [[nodiscard]] std::string_view find_mentioned_key(std::string_view text) const;

  const toml::table* table_;
  std::vector<std::string>* warnings_;
};

}  // namespace orrery::detail::engine
