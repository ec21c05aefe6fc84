#include "assets/formats/ply_header.hpp"

#include "assets/model_builder.hpp"

namespace orrery::detail::assets {
namespace {

std::optional<NumberType> find_ply_type(std::string_view token) {
  // Two names for each NumberType, in the order of its enumerators.
  static constexpr std::array<std::string_view, 16> names{
      "char", "int8",  "uchar", "uint8",  "short", "int16",   "ushort", "uint16",
      "int",  "int32", "uint",  "uint32", "float", "float32", "double", "float64"};
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (equals_ignoring_case(token, names[i])) return static_cast<NumberType>(i / 2);
  }
  return std::nullopt;
}

NumberType parse_ply_type(TextScanner& scanner, std::string_view token) {
  if (const std::optional<NumberType> type = find_ply_type(token)) return *type;
  scanner.throw_at_line(quote_for_message(token) + " is not a PLY number type");
}

/// Whether the header line that starts with the unknown `keyword` is a comment without the word "comment", as
/// old versions of Blender write. A line of data is not, and neither is one in the form of a declaration:
/// skipping a misspelt "element" or "property" would misalign the body.
bool is_bare_comment(TextScanner& scanner, std::string_view keyword) {
  if (!std::isnan(parse_number_or_nan(keyword))) return false;
  const std::string_view line = scanner.read_rest_of_line();
  const std::string_view second_token = line.substr(0, line.find_first_of(" \t"));
  if (find_ply_type(second_token) || equals_ignoring_case(second_token, "list")) return false;
  const std::string_view rest = line.substr(second_token.size());
  return rest.empty() || rest.find_first_not_of(" \t0123456789") != std::string_view::npos;
}

std::optional<std::endian> read_format(TextScanner& scanner) {
  const std::string_view format = scanner.read_token();
  if (equals_ignoring_case(format, "binary_little_endian")) return std::endian::little;
  if (equals_ignoring_case(format, "binary_big_endian")) return std::endian::big;
  if (!equals_ignoring_case(format, "ascii"))
    scanner.throw_at_line(quote_for_message(format) + " is not a PLY format");
  return std::nullopt;
}

PlyProperty read_property(TextScanner& scanner) {
  PlyProperty property;
  std::string_view token = scanner.read_token();
  if (equals_ignoring_case(token, "list")) {
    property.length_type = parse_ply_type(scanner, scanner.read_token());
    if (!is_integer(*property.length_type)) scanner.throw_at_line("a list's length must be an integer");
    token = scanner.read_token();
  }
  property.type = parse_ply_type(scanner, token);
  property.name = scanner.read_token();
  return property;
}

PlyElement read_element(TextScanner& scanner) {
  PlyElement element;
  element.name = scanner.read_token();
  element.count = equals_ignoring_case(element.name, "vertex")
                      ? scanner.read_count(model_limits::vertices, "vertices")
                      : scanner.read_count(3 * model_limits::triangles, "elements");
  return element;
}

/// Throws Error if `available_bytes` cannot hold the declared elements, even with empty lists and one byte
/// for each ASCII value. This bounds the allocations by the file size.
void validate_body_size(const PlyHeader& header, std::size_t available_bytes) {
  for (const PlyElement& element : header.elements) {
    std::size_t min_row_bytes = 0;
    for (const PlyProperty& property : element.properties) {
      min_row_bytes += header.byte_order ? get_byte_size(property.length_type.value_or(property.type)) : 1;
    }
    if (min_row_bytes != 0 && element.count > available_bytes / min_row_bytes) {
      throw_error("the file is truncated: it is too small for the {} {} elements that its header declares",
                  element.count, quote_for_message(element.name));
    }
    available_bytes -= element.count * min_row_bytes;
  }
}

}  // namespace

PlyHeader read_ply_header(TextScanner& scanner) {
  if (!scanner.seek_token() || !equals_ignoring_case(scanner.read_token(), "ply"))
    scanner.throw_at_line("a PLY file must begin with \"ply\"");
  scanner.skip_line();
  const bool uses_crlf = scanner.remaining().starts_with("\r\n");
  PlyHeader header;
  bool has_format = false;
  for (;; scanner.skip_line()) {
    if (!scanner.seek_token()) scanner.throw_at_line("the file is truncated: it ends before \"end_header\"");
    const std::string_view keyword = scanner.read_token();
    if (equals_ignoring_case(keyword, "end_header")) break;
    if (equals_ignoring_case(keyword, "format")) {
      header.byte_order = read_format(scanner);
      has_format = true;
    } else if (equals_ignoring_case(keyword, "element")) {
      header.elements.push_back(read_element(scanner));
    } else if (equals_ignoring_case(keyword, "property") && !header.elements.empty()) {
      header.elements.back().properties.push_back(read_property(scanner));
    } else if (!equals_ignoring_case(keyword, "comment") && !equals_ignoring_case(keyword, "obj_info") &&
               !is_bare_comment(scanner, keyword)) {
      scanner.throw_at_line("unexpected keyword " + quote_for_message(keyword) + " in the header");
    }
  }
  if (!has_format) scanner.throw_at_line("the header has no \"format\" line");

  // A binary body may begin with the byte LF. Consume CRLF here only if the first line also ended in CRLF.
  scanner.skip_line();
  scanner.advance(std::min<std::size_t>(uses_crlf && scanner.remaining().starts_with("\r\n") ? 2 : 1,
                                        scanner.remaining().size()));
  validate_body_size(header, scanner.remaining().size());
  return header;
}

}  // namespace orrery::detail::assets
