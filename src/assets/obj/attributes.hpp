#pragma once

#include "assets/mesh/polygon_builder.hpp"
#include "assets/model_builder.hpp"
#include "assets/text_vectors.hpp"
#include "core/index.hpp"

namespace orrery::detail::assets {

/// One vertex of a face: zero-based indices into the file's positions, UVs and normals.
struct ObjCorner {
  std::uint32_t vertex;
  std::uint32_t uv = no_index;
  std::uint32_t normal = no_index;

  friend bool operator==(const ObjCorner&, const ObjCorner&) = default;
};

/// The UVs, normals and vertex colours of an OBJ file. Invalid values in them are repaired, and are never an
/// error.
class ObjAttributes {
 public:
  void read_uv(TextScanner& scanner);
  void read_normal(TextScanner& scanner) { normals_.push_back(read_vec3_or_nan(scanner)); }
  /// Reads the optional colour that follows the position of `vertex`.
  void read_color(TextScanner& scanner, std::size_t vertex);
  /// Converts the colours to linear, and pads them to `vertex_count` with white, unless there are none.
  void finish_colors(std::size_t vertex_count);

  /// Returns the corner for position `vertex`. `suffix` is the text after the position index: "/2/3", "//3"
  /// or "".
  [[nodiscard]] ObjCorner parse_corner(std::uint32_t vertex, std::string_view suffix) const;

  /// Adds to `builder` a mesh with one vertex for each distinct element of `corners`, which `polygons`
  /// indexes.
  ModelBuilder::MeshId add_mesh(ModelBuilder& builder, const std::vector<glm::dvec3>& vertices,
                                std::vector<ObjCorner> corners, PolygonBuilder polygons);

  /// Whether `add_mesh` has found a UV or normal index out of range.
  [[nodiscard]] bool has_invalid_index() const { return has_invalid_index_; }

 private:
  std::vector<glm::vec2> uvs_;
  std::vector<glm::vec3> normals_;
  std::vector<glm::vec4> colors_;
  bool has_invalid_index_ = false;
};

}  // namespace orrery::detail::assets
