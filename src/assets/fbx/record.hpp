// The syntax of FBX 7: a tree of named records, each with a list of values, in a binary or a text encoding.
#pragma once

#include "assets/authoring/memory_budget.hpp"

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

namespace orrery::detail::assets::fbx {

/// An encoded value. It is decoded on use, so the arrays that a read does not need cost nothing.
struct Value {
  /// The type codes of the text encoding. The others are those of the binary encoding: upper case for a
  /// scalar, and lower case for an array.
  static constexpr char text_word = 'W';
  static constexpr char text_array = 'w';
  static constexpr char text_string = 'Q';

  std::string_view bytes;
  char type = 0;
  bool is_compressed = false;
  std::endian byte_order = std::endian::little;
  /// The declared number of elements of an array.
  std::size_t count = 0;
};

/// A record. Its views point into the file's bytes. Each `get` or `read` function throws Error if the value
/// is missing or has another type.
struct Record {
  /// Returns the first child named `child_name`, or a record with no name, values or children.
  [[nodiscard]] const Record& find_child(std::string_view child_name) const;
  [[nodiscard]] bool exists() const { return !name.empty(); }

  [[nodiscard]] std::int64_t get_integer(std::size_t index = 0) const;
  [[nodiscard]] double get_number(std::size_t index = 0) const;
  /// Returns the bytes of a string, or an empty view if there is no value at `index`.
  [[nodiscard]] std::string_view get_string(std::size_t index = 0) const;
  /// Decodes the record's array as double, std::int32_t or std::int64_t. It is empty if there is no value.
  template <class T>
  [[nodiscard]] std::vector<T> read_array(MemoryBudget& budget) const;

  std::string_view name{};
  std::vector<Value> values{};
  std::vector<Record> children{};
};

/// The maximum nesting depth of records.
inline constexpr int max_record_depth = 64;

/// Throws Error, naming the version, unless `version` is that of FBX 7.0 or later: 7400 is 7.4.
void validate_version(std::int64_t version);

/// Whether `bytes` starts with the signature of the binary encoding.
bool has_binary_signature(std::string_view bytes);

/// Each returns a record whose children are the file's top-level records, and throws Error if the syntax is
/// invalid or the version is not supported.
Record parse_binary(std::string_view bytes);
Record parse_text(std::string_view text);

}  // namespace orrery::detail::assets::fbx
