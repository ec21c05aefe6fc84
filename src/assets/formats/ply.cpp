// Reads the body of a PLY file. Turk, "The PLY polygon file format", 1994.
#include "assets/formats/ply_header.hpp"
#include "assets/mesh/attributes.hpp"
#include "assets/mesh/polygon_builder.hpp"
#include "assets/model_builder.hpp"
#include "assets/readers.hpp"

#include <ranges>

namespace orrery::detail::assets {
namespace {

constexpr const char* truncated_message =
    "the file is truncated: it has fewer values than its header declares";
constexpr const char* excess_data_message = "there is more data than the header's counts declare";

/// Reads the values of an ASCII body. PlyBodyReader requires this interface of its `ValueReader`.
class TextValueReader {
 public:
  explicit TextValueReader(TextScanner& scanner) : scanner_(scanner) {}

  [[gnu::always_inline]] double read(NumberType type) {
    if (!scanner_.seek_token()) throw_parse_error(truncated_message);
    return is_integer(type) ? static_cast<double>(scanner_.read_integer()) : scanner_.read_number();
  }

  /// Reads an attribute value, and returns NaN if it is not a number.
  double read_or_nan(NumberType /*type*/) {
    if (!scanner_.seek_token()) throw_parse_error(truncated_message);
    return parse_number_or_nan(scanner_.read_token());
  }

  void skip(NumberType /*type*/, std::size_t count) {
    for (; count > 0; --count) {
      if (!scanner_.seek_token()) throw_parse_error(truncated_message);
      scanner_.read_token();
    }
  }

  [[nodiscard]] std::size_t get_remaining_byte_count() const { return scanner_.remaining().size(); }

  void finish() {
    if (scanner_.seek_token()) throw_parse_error(excess_data_message);
  }

  [[noreturn]] void throw_parse_error(const std::string& cause) const { scanner_.throw_at_line(cause); }

 private:
  TextScanner& scanner_;
};

/// Reads the values of a binary body.
class BinaryValueReader {
 public:
  BinaryValueReader(std::string_view bytes, std::endian order) : bytes_(bytes), order_(order) {}

  [[gnu::always_inline]] double read(NumberType type) {
    const char* first = bytes_.data();
    skip(type, 1);
    return load_number(type, first, order_);
  }

  double read_or_nan(NumberType type) { return read(type); }

  void skip(NumberType type, std::size_t count) {
    if (count * get_byte_size(type) > bytes_.size()) throw_parse_error(truncated_message);
    bytes_.remove_prefix(count * get_byte_size(type));
  }

  /// The fast path for the usual face layout: a one-byte length and 32-bit indices. Reads up to `max_count`
  /// faces, and stops at the first that is not a valid triangle. Returns the number read.
  std::size_t read_triangles(const PlyProperty& list, std::size_t max_count, std::size_t vertex_count,
                             PolygonBuilder& polygons) {
    if (list.length_type > NumberType::uint8 || !is_integer(list.type) || get_byte_size(list.type) != 4)
      return 0;
    constexpr std::size_t face_bytes = 1 + 3 * sizeof(std::uint32_t);
    std::size_t count = 0;
    for (; count < std::min(max_count, bytes_.size() / face_bytes) && bytes_[count * face_bytes] == 3;
         ++count) {
      const auto load_index = [&](std::size_t k) {
        return load_number<std::uint32_t>(&bytes_[count * face_bytes + 1 + 4 * k], order_);
      };
      const std::array indices{load_index(0), load_index(1), load_index(2)};
      if (std::ranges::max(indices) >= vertex_count) break;
      polygons.add(indices);
    }
    bytes_.remove_prefix(count * face_bytes);
    return count;
  }

  [[nodiscard]] std::size_t get_remaining_byte_count() const { return bytes_.size(); }

  void finish() const {
    if (bytes_.find_first_not_of(std::string_view("\r\n \0", 4)) != std::string_view::npos)
      throw_parse_error(excess_data_message);
  }

  [[noreturn]] static void throw_parse_error(const std::string& cause) { throw Error(cause); }

 private:
  std::string_view bytes_;
  std::endian order_;
};

const PlyElement& find_vertex_element(const PlyHeader& header) {
  const auto is_vertex = [](const PlyElement& element) {
    return equals_ignoring_case(element.name, "vertex");
  };
  if (std::ranges::count_if(header.elements, is_vertex) != 1) {
    throw Error("the header must have exactly one \"vertex\" element");
  }
  return *std::ranges::find_if(header.elements, is_vertex);
}

/// Returns 0, 1 or 2 if `property` is the coordinate x, y or z, and otherwise -1.
int get_position_axis(const PlyProperty& property) {
  if (property.length_type) return -1;
  if (equals_ignoring_case(property.name, "x")) return 0;
  if (equals_ignoring_case(property.name, "y")) return 1;
  return equals_ignoring_case(property.name, "z") ? 2 : -1;
}

bool is_index_list(const PlyProperty& property) {
  return property.length_type && (equals_ignoring_case(property.name, "vertex_indices") ||
                                  equals_ignoring_case(property.name, "vertex_index"));
}

/// Collects normals, UVs and colours from the vertex properties. Each such property maps to a slot of `row_`.
class PlyAttributeCollector {
 public:
  PlyAttributeCollector(const PlyElement& vertex, bool enabled) {
    for (const PlyProperty& property : vertex.properties)
      slots_.push_back(enabled ? find_slot(property) : no_slot);
    const auto has_slots = [&](int first, int count) {
      return std::ranges::all_of(std::views::iota(first, first + count),
                                 [&](int slot) { return std::ranges::contains(slots_, slot); });
    };
    has_normals_ = has_slots(normal_slot, 3);
    has_colors_ = has_slots(color_slot, 3);
    has_uvs_ = has_slots(uv_slot, 2);
    row_[color_slot + 3] = 1;  // The default alpha.
  }

  [[nodiscard]] bool is_attribute(std::size_t property) const { return slots_[property] != no_slot; }

  void set_value(std::size_t property, NumberType type, double value) {
    const int slot = slots_[property];
    if (slot >= color_slot && is_integer(type)) value /= type == NumberType::uint16 ? 65535 : 255;
    row_[slot] = value;
  }

  void end_vertex() {
    if (has_normals_)
      mesh_.normals.emplace_back(row_[normal_slot], row_[normal_slot + 1], row_[normal_slot + 2]);
    if (has_uvs_) mesh_.uvs.push_back(flip_uv(row_[uv_slot], row_[uv_slot + 1]));
    if (has_colors_)
      mesh_.colors.emplace_back(row_[color_slot], row_[color_slot + 1], row_[color_slot + 2],
                                row_[color_slot + 3]);
  }

  Mesh finish() && {
    decode_colors(mesh_.colors);
    return std::move(mesh_);
  }

 private:
  static constexpr int no_slot = -1;
  static constexpr int normal_slot = 0;
  static constexpr int uv_slot = 3;
  static constexpr int color_slot = 5;

  static int find_slot(const PlyProperty& property) {
    static constexpr std::array<std::array<std::string_view, 4>, 9> names{
        {{"nx", "normal_x"},
         {"ny", "normal_y"},
         {"nz", "normal_z"},
         {"s", "u", "texture_s", "texture_u"},
         {"t", "v", "texture_t", "texture_v"},
         {"red", "r", "diffuse_red"},
         {"green", "g", "diffuse_green"},
         {"blue", "b", "diffuse_blue"},
         {"alpha"}}};
    const auto matches = [&](std::string_view name) {
      return !name.empty() && equals_ignoring_case(property.name, name);
    };
    for (int slot = 0; slot < std::ssize(names) && !property.length_type; ++slot) {
      if (std::ranges::any_of(names[slot], matches)) return slot;
    }
    return no_slot;
  }

  std::vector<int> slots_;
  std::array<double, 9> row_{};
  bool has_normals_;
  bool has_colors_;
  bool has_uvs_;
  Mesh mesh_;
};

/// Reads the elements of a PLY body. `Scalar` represents the file's coordinates exactly.
template <class Scalar, class ValueReader>
class PlyBodyReader {
 public:
  PlyBodyReader(const PlyHeader& header, ValueReader values, const ModelFile& file)
      : header_(header),
        vertex_element_(find_vertex_element(header)),
        values_(values),
        attributes_(vertex_element_, file.options.appearance),
        read_appearance_(file.options.appearance),
        progress_(file.progress) {}

  Model read() && {
    for (const PlyElement& element : header_.elements) {
      if (&element == &vertex_element_) {
        read_vertices();
      } else if (!element.properties.empty()) {
        read_element_rows(element);
      }
    }
    values_.finish();
    ModelBuilder builder;
    std::vector<glm::uvec3> triangles = std::move(polygons_).finish(vertices_);
    const ModelBuilder::MeshId mesh = builder.add_mesh(std::move(vertices_), std::move(triangles));
    builder.set_attributes(mesh, std::move(attributes_).finish());
    builder.add_instance(mesh);
    Model model = std::move(builder).finish();
    if (read_appearance_) warn_of_skipped_properties(model.warnings);
    return model;
  }

 private:
  /// Adds a warning for each element that has properties which are not read, such as the colours of faces.
  void warn_of_skipped_properties(std::vector<std::string>& warnings) const {
    constexpr std::size_t max_listed_count = 10;
    for (const PlyElement& element : header_.elements) {
      std::string names;
      for (std::size_t i = 0, listed_count = 0;
           i < element.properties.size() && listed_count < max_listed_count; ++i) {
        const PlyProperty& property = element.properties[i];
        if (&element == &vertex_element_ ? get_position_axis(property) >= 0 || attributes_.is_attribute(i)
                                         : is_index_list(property))
          continue;
        names += (listed_count++ == 0 ? "" : ", ") + quote_for_message(property.name);
      }
      if (!names.empty() && element.count > 0 && warnings.size() < max_listed_count)
        warnings.push_back(format_text("skipped the properties {} of the element {}", names,
                                       quote_for_message(element.name)));
    }
  }

  void report_progress() { progress_.report_remaining_bytes(values_.get_remaining_byte_count()); }

  /// Reads and returns the length of a list property. Returns 1 for a scalar property.
  std::size_t read_length(const PlyProperty& property) {
    if (!property.length_type) return 1;
    const double length = values_.read(*property.length_type);
    if (length < 0 || length > 0x1p32) throw_invalid_length(length);
    return static_cast<std::size_t>(length);
  }

  void read_vertices() {
    std::vector<int> axes;
    std::ranges::transform(vertex_element_.properties, std::back_inserter(axes), get_position_axis);
    for (const int axis : {0, 1, 2}) {
      if (std::ranges::count(axes, axis) != 1) throw Error("a vertex must have the properties x, y and z");
    }
    reserve_huge_pages(vertices_, vertex_element_.count);
    while (vertices_.size() < vertex_element_.count) {
      glm::vec<3, Scalar>& vertex = vertices_.emplace_back();
      for (std::size_t i = 0; i < axes.size(); ++i) {
        const PlyProperty& property = vertex_element_.properties[i];
        if (axes[i] >= 0) {
          (&vertex.x)[axes[i]] = static_cast<Scalar>(values_.read(property.type));
        } else if (attributes_.is_attribute(i)) {
          attributes_.set_value(i, property.type, values_.read_or_nan(property.type));
        } else {
          values_.skip(property.type, read_length(property));
        }
      }
      attributes_.end_vertex();
      report_progress();
    }
  }

  /// Reads up to `face_count` faces with `BinaryValueReader::read_triangles`, and returns the number read.
  std::size_t read_leading_triangles(const PlyProperty& indices, std::size_t face_count) {
    constexpr std::size_t chunk_size = 16'384;
    for (std::size_t row = 0;; row += chunk_size) {
      const std::size_t count = values_.read_triangles(indices, std::min(chunk_size, face_count - row),
                                                       vertex_element_.count, polygons_);
      report_progress();
      if (count < chunk_size) return row + count;
    }
  }

  /// Reads the faces or triangle strips of `element`, and skips any other kind of element.
  void read_element_rows(const PlyElement& element) {
    const bool is_strip_element = equals_ignoring_case(element.name, "tristrips");
    const PlyProperty* indices = nullptr;
    if ((is_strip_element || equals_ignoring_case(element.name, "face")) && element.count > 0) {
      const auto iterator = std::ranges::find_if(element.properties, is_index_list);
      if (iterator == element.properties.end()) throw Error("a face must have the list \"vertex_indices\"");
      validate_count(element.count, model_limits::triangles, "faces");
      if (polygons_.triangles().empty()) polygons_.reserve(element.count);
      indices = &*iterator;
    }
    std::size_t row = 0;
    if constexpr (std::is_same_v<ValueReader, BinaryValueReader>) {
      if (indices != nullptr && !is_strip_element && element.properties.size() == 1)
        row = read_leading_triangles(*indices, element.count);
    }
    for (; row < element.count; ++row) {
      report_progress();
      for (const PlyProperty& property : element.properties) {
        const std::size_t length = read_length(property);
        if (&property != indices) {
          values_.skip(property.type, length);
        } else if (is_strip_element) {
          read_strips(property.type, length);
        } else {
          face_indices_.clear();
          while (face_indices_.size() < length)
            face_indices_.push_back(to_vertex_index(values_.read(property.type)));
          polygons_.add(face_indices_);
        }
      }
    }
  }

  /// Reads a list of triangle strips separated by -1, as in the Stanford scans. Every other triangle of a
  /// strip has two vertices swapped, to keep the winding consistent.
  void read_strips(NumberType type, std::size_t length) {
    face_indices_.clear();
    for (; length > 0; --length) {
      const double index = values_.read(type);
      if (index == -1) {
        face_indices_.clear();
        continue;
      }
      face_indices_.push_back(to_vertex_index(index));
      const std::size_t strip_length = face_indices_.size();
      if (strip_length >= 3)
        polygons_.add(std::array{face_indices_[strip_length - 2 - strip_length % 2],
                                 face_indices_[strip_length - 3 + strip_length % 2],
                                 face_indices_[strip_length - 1]});
    }
  }

  [[nodiscard]] std::uint32_t to_vertex_index(double index) const {
    if (!(index >= 0 && index < static_cast<double>(vertex_element_.count))) throw_invalid_index(index);
    return static_cast<std::uint32_t>(index);
  }

  [[noreturn, gnu::cold, gnu::noinline]] void throw_invalid_length(double length) const {
    values_.throw_parse_error(format_text("a list's length must be in [0, 2^32], got {:.0f}", length));
  }

  [[noreturn, gnu::cold, gnu::noinline]] void throw_invalid_index(double index) const {
    values_.throw_parse_error(format_text("vertex index {:.0f} is out of range: there are {} vertices",
                                          std::trunc(index), vertex_element_.count));
  }

  const PlyHeader& header_;
  const PlyElement& vertex_element_;
  ValueReader values_;
  PlyAttributeCollector attributes_;
  bool read_appearance_;
  ReadProgress& progress_;
  std::vector<glm::vec<3, Scalar>> vertices_;
  PolygonBuilder polygons_;
  std::vector<std::uint32_t> face_indices_;
};

}  // namespace

Model read_ply(const ModelFile& file) {
  TextScanner scanner(file.bytes);
  const PlyHeader header = read_ply_header(scanner);
  if (!header.byte_order)
    return PlyBodyReader<double, TextValueReader>(header, TextValueReader(scanner), file).read();

  const BinaryValueReader values(scanner.remaining(), *header.byte_order);
  const bool has_float_positions =
      std::ranges::all_of(find_vertex_element(header).properties, [](const PlyProperty& property) {
        return get_position_axis(property) < 0 || property.type == NumberType::float32;
      });
  return has_float_positions ? PlyBodyReader<float, BinaryValueReader>(header, values, file).read()
                             : PlyBodyReader<double, BinaryValueReader>(header, values, file).read();
}

}  // namespace orrery::detail::assets
