// Geomview's Object File Format.
#include "assets/mesh/attributes.hpp"
#include "assets/mesh/polygon_builder.hpp"
#include "assets/model_builder.hpp"
#include "assets/readers.hpp"
#include "io/text_scanner.hpp"

namespace orrery::detail::assets {
namespace {

/// Reads the optional "OFF" keyword. Returns its prefixes ST, C and N, which declare UVs, a colour and a
/// normal after each position. The first count may follow without whitespace, as in much of ModelNet.
std::string_view read_keyword(TextScanner& scanner) {
  // The keyword is absent if the text starts with digits followed by a space or a tab.
  if (!scanner.seek_token() ||
      scanner.remaining().find_first_of(" \t") == scanner.remaining().find_first_not_of("0123456789"))
    return {};
  const std::string_view start = scanner.remaining().substr(0, 4);
  const std::size_t prefix_length = std::min(start.find_first_not_of("STCN"), start.size());
  if (!equals_ignoring_case(scanner.remaining().substr(prefix_length, 3), "off")) {
    scanner.throw_at_line("expected the three-dimensional \"OFF\", but found " +
                          quote_for_message(scanner.read_token()));
  }
  const std::string_view prefixes = scanner.remaining().substr(0, prefix_length);
  scanner.advance(prefix_length + 3);
  if (scanner.seek_token() && scanner.remaining().starts_with("BINARY"))
    scanner.throw_at_line("binary OFF is not supported");
  return prefixes;
}

class OffReader {
 public:
  enum class Layout : std::uint8_t {
    /// One vertex or face on each line. Exporters add columns that the keyword does not declare.
    rows,
    /// As the specification has it: only a face's colour ends at the end of a line.
    free_form,
  };

  OffReader(const ModelFile& file, Layout layout)
      : scanner_(file.bytes),
        prefixes_(read_keyword(scanner_)),
        layout_(layout),
        read_appearance_(file.options.appearance),
        progress_(file.progress) {}

  Model read() && {
    const std::size_t vertex_count = seek_value().read_count(model_limits::vertices, "vertices");
    const std::size_t face_count = seek_value().read_count(model_limits::triangles, "faces");
    if (layout_ == Layout::free_form) seek_value().read_integer();  // The edge count.
    while (vertices_.size() < vertex_count) {
      begin_element(vertices_.size(), vertex_count, "vertices");
      read_vertex();
    }
    decode_colors(attributes_.colors);
    for (std::size_t face = 0; face < face_count; ++face) {
      begin_element(face, face_count, "faces");
      read_face();
    }
    if (layout_ == Layout::rows) scanner_.skip_line();
    if (scanner_.seek_token()) scanner_.throw_at_line("there is more data than the header's counts declare");

    ModelBuilder builder;
    std::vector<glm::uvec3> triangles = std::move(polygons_).finish(vertices_);
    const ModelBuilder::MeshId mesh = builder.add_mesh(std::move(vertices_), std::move(triangles));
    builder.set_attributes(mesh, std::move(attributes_));
    builder.add_instance(mesh);
    Model model = std::move(builder).finish();
    if (has_face_colors_ && read_appearance_) model.warnings.emplace_back("skipped the colours of faces");
    return model;
  }

 private:
  /// Returns the scanner, which in the free-form layout is first advanced past any line breaks.
  TextScanner& seek_value() {
    if (layout_ == Layout::free_form) scanner_.seek_token();
    return scanner_;
  }

  /// Advances to a vertex or a face. Throws Error if the file ends after `index` of `count` of them.
  void begin_element(std::size_t index, std::size_t count, const char* plural_noun) {
    progress_.report_remaining_bytes(scanner_.remaining().size());
    if (layout_ == Layout::rows) scanner_.skip_line();
    if (scanner_.seek_token()) return;
    scanner_.throw_at_line(format_text("the file is truncated after {} of {} {}", index, count, plural_noun));
  }

  double read_attribute_value() { return parse_number_or_nan(seek_value().read_token()); }

  glm::vec3 read_attribute_vector() {
    return {read_attribute_value(), read_attribute_value(), read_attribute_value()};
  }

  void read_vertex() {
    // A braced list evaluates its elements in order.
    const glm::dvec3 position{scanner_.read_number(), seek_value().read_number(), seek_value().read_number()};
    vertices_.push_back(position);
    if (layout_ == Layout::rows && !read_appearance_) return;
    if (prefixes_.contains('N')) attributes_.normals.push_back(read_attribute_vector());
    if (prefixes_.contains('C')) attributes_.colors.emplace_back(read_attribute_vector(), 1);
    if (prefixes_.contains('C') && layout_ == Layout::free_form) read_attribute_value();  // Alpha.
    if (prefixes_.contains('T')) {
      glm::dvec2 uv{read_attribute_value(), read_attribute_value()};
      // In a row, the colour's alpha is optional.
      if (layout_ == Layout::rows && prefixes_.contains('C') && scanner_.seek_token_on_line())
        uv = {uv.y, read_attribute_value()};
      attributes_.uvs.push_back(flip_uv(uv.x, uv.y));
    }
    if (!read_appearance_) attributes_ = {};
  }

  void read_face() {
    indices_.resize(scanner_.read_count(model_limits::polygon_corners, "vertices in one polygon"));
    for (std::uint32_t& vertex : indices_) {
      const std::int64_t index = seek_value().read_integer();
      if (static_cast<std::uint64_t>(index) >= vertices_.size())
        scanner_.throw_at_line(describe_invalid_vertex_index(index, vertices_.size()));
      vertex = static_cast<std::uint32_t>(index);
    }
    polygons_.add(indices_);
    has_face_colors_ = has_face_colors_ || scanner_.seek_token_on_line();
    scanner_.skip_line();
  }

  TextScanner scanner_;
  std::string_view prefixes_;
  Layout layout_;
  bool read_appearance_;
  ReadProgress& progress_;
  std::vector<glm::dvec3> vertices_;
  Mesh attributes_;
  PolygonBuilder polygons_;
  std::vector<std::uint32_t> indices_;
  bool has_face_colors_ = false;
};

}  // namespace

Model read_off(const ModelFile& file) {
  // Each layout must account for the whole file, so the one that does not apply fails.
  try {
    return OffReader(file, OffReader::Layout::rows).read();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& row_error) {
    try {
      return OffReader(file, OffReader::Layout::free_form).read();
    } catch (const Cancelled&) {
      throw;
    } catch (const Error&) {
      throw Error(row_error);
    }
  }
}

}  // namespace orrery::detail::assets
