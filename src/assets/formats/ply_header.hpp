#pragma once

#include "io/binary_reader.hpp"
#include "io/text_scanner.hpp"

#include <optional>
#include <vector>

namespace orrery::detail::assets {

struct PlyProperty {
  std::string name;
  NumberType type{};
  /// The type of the length prefix if the property is a list, and otherwise no value.
  std::optional<NumberType> length_type;
};

struct PlyElement {
  std::string name;
  std::size_t count = 0;
  std::vector<PlyProperty> properties;
};

struct PlyHeader {
  /// The byte order of a binary file, or no value for an ASCII file.
  std::optional<std::endian> byte_order;
  std::vector<PlyElement> elements;
};

/// Reads the header, and leaves `scanner` at the first byte of the body. Throws Error if the header is
/// malformed, or the body is too short for the element counts.
PlyHeader read_ply_header(TextScanner& scanner);

}  // namespace orrery::detail::assets
