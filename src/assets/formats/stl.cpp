// Reads binary and ASCII STL.
#include "assets/model_builder.hpp"
#include "assets/readers.hpp"
#include "assets/text_vectors.hpp"
#include "core/huge_pages.hpp"
#include "io/binary_reader.hpp"

namespace orrery::detail::assets {
namespace {

/// An 80-byte comment and a 32-bit triangle count.
constexpr std::size_t header_size = 84;
/// A normal and three vertices of 12 bytes each, and a 16-bit attribute.
constexpr std::size_t record_size = 50;

/// Whether `bytes` is an ASCII STL. Binary files often begin with "solid" too, but the high byte of their
/// triangle count is a control character. UTF-16 text also has such bytes, so it is recognised by a count
/// that does not match the file size.
bool is_ascii_stl(std::string_view bytes) {
  if (has_utf16_bom(bytes) && bytes.size() >= header_size) {
    return load_number<std::uint32_t>(&bytes[header_size - 4]) != (bytes.size() - header_size) / record_size;
  }
  return std::ranges::none_of(bytes.substr(0, header_size), [](unsigned char c) { return c < '\t'; });
}

template <class T>
void add_solid(ModelBuilder& builder, std::vector<glm::vec<3, T>> vertices, const ReadOptions& options) {
  std::vector<glm::uvec3> triangles;
  reserve_huge_pages(triangles, vertices.size() / 3);
  for (std::uint32_t first = 0; first < vertices.size(); first += 3)
    triangles.emplace_back(first, first + 1, first + 2);
  builder.add_instance(builder.add_mesh(std::move(vertices), std::move(triangles), options.weld));
}

Model read_binary_stl(const ModelFile& file) {
  if (file.bytes.size() < header_size) throw Error("the file is truncated inside its header");
  const std::size_t count = load_number<std::uint32_t>(&file.bytes[header_size - 4]);
  const std::size_t stored_count = (file.bytes.size() - header_size) / record_size;
  if (count != stored_count) {
    throw_error("{}its header declares {} triangles, but it contains {}",
                count > stored_count ? "the file is truncated: " : "", count, stored_count);
  }
  validate_count(count, model_limits::triangles, "triangles");

  // Welding takes longer than copying the vertices.
  const double parse_fraction = file.options.weld ? 0.25 : ReadProgress::default_parse_fraction;
  std::vector<glm::vec3> vertices;
  reserve_huge_pages(vertices, 3 * count);
  for (std::size_t i = 0; i < count; ++i) {
    file.progress.report_remaining_bytes((count - i) * record_size, parse_fraction);
    const char* first = &file.bytes[header_size + i * record_size + 12];  // Skips the normal.
    const auto load_vertex = [](const char* p) {
      return glm::vec3(load_number<float>(p), load_number<float>(p + 4), load_number<float>(p + 8));
    };
    vertices.push_back(load_vertex(first));
    vertices.push_back(load_vertex(first + 12));
    vertices.push_back(load_vertex(first + 24));
  }
  ModelBuilder builder([&](double fraction) {
    file.progress.report(std::lerp(parse_fraction, ReadProgress::default_parse_fraction, fraction));
  });
  add_solid(builder, std::move(vertices), file.options);
  return std::move(builder).finish();
}

std::string_view read_required_token(TextScanner& scanner) {
  if (!scanner.seek_token()) scanner.throw_at_line("the file is truncated: it ends before \"endsolid\"");
  return scanner.read_token();
}

void require_keyword(TextScanner& scanner, std::string_view token, std::string_view keyword) {
  if (!equals_ignoring_case(token, keyword))
    scanner.throw_at_line("expected " + quote_for_message(keyword) + ", but found " +
                          quote_for_message(token));
}

[[gnu::always_inline]] inline void consume_keyword(TextScanner& scanner, std::string_view keyword) {
  if (!scanner.accept_token(keyword)) require_keyword(scanner, read_required_token(scanner), keyword);
}

void read_facet(TextScanner& scanner, std::vector<glm::dvec3>& vertices) {
  // Skip "normal" and its three values unparsed: exporters spell NaN in many ways for a degenerate triangle.
  for (int skipped = 0; !scanner.accept_token("outer"); ++skipped) {
    const std::string_view token = read_required_token(scanner);
    if (skipped < 4 && !(token.size() == 5 && equals_ignoring_case(token, "outer"))) continue;
    require_keyword(scanner, token, "outer");
    break;
  }
  consume_keyword(scanner, "loop");
  for (int i = 0; i < 3; ++i) {
    consume_keyword(scanner, "vertex");
    push_back_huge_pages(vertices, read_point(scanner));
  }
  consume_keyword(scanner, "endloop");
  consume_keyword(scanner, "endfacet");
  validate_count(vertices.size() / 3, model_limits::triangles, "triangles");
}

/// Consumes "facet" and returns true, or consumes "endsolid" and returns false.
bool accept_facet(TextScanner& scanner) {
  if (scanner.accept_token("facet")) return true;
  const std::string_view token = read_required_token(scanner);
  if (equals_ignoring_case(token, "endsolid")) return false;
  require_keyword(scanner, token, "facet");
  return true;
}

std::vector<glm::dvec3> read_facets(TextScanner& scanner, ReadProgress& progress) {
  constexpr std::size_t sample_vertex_count = 3 * std::size_t{4096};
  const std::size_t initial_byte_count = scanner.remaining().size();
  std::vector<glm::dvec3> vertices;
  while (accept_facet(scanner)) {
    read_facet(scanner, vertices);
    progress.report_remaining_bytes(scanner.remaining().size());
    // Extrapolate the final size from the first facets, plus 1/8. Growth by doubling would touch more than
    // twice the memory.
    if (vertices.size() == sample_vertex_count)
      reserve_huge_pages(vertices, initial_byte_count / (initial_byte_count - scanner.remaining().size()) *
                                       sample_vertex_count * 9 / 8);
  }
  return vertices;
}

Model read_ascii_stl(const ModelFile& file) {
  TextScanner scanner(file.bytes);
  // Welding adds no progress, but can be cancelled.
  ModelBuilder builder([&](double /*fraction*/) { file.progress.report(0); });
  while (scanner.seek_token()) {
    consume_keyword(scanner, "solid");
    builder.begin_part(scanner.read_rest_of_line());
    std::vector<glm::dvec3> vertices = read_facets(scanner, file.progress);
    scanner.skip_line();
    add_solid(builder, std::move(vertices), file.options);
  }
  return std::move(builder).finish();
}

}  // namespace

Model read_stl(const ModelFile& file) {
  return is_ascii_stl(file.bytes) ? read_ascii_stl(file) : read_binary_stl(file);
}

}  // namespace orrery::detail::assets
