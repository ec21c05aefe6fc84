#pragma once

#include "assets/authoring/polygon_mesh.hpp"
#include "assets/collada/document.hpp"

namespace orrery::detail::assets::collada {

/// What a node binds to one material slot of a geometry.
struct MaterialSlot {
  std::string_view symbol;
  /// The `set` attribute of the TEXCOORD input that became `Mesh::second_uvs`.
  std::optional<std::size_t> second_uv_set{};
};

struct Geometry {
  PolygonMesh mesh;
  /// Empty without `ReadOptions::appearance`.
  std::vector<MaterialSlot> slots;
};

/// Reads the positions of the <geometry> `element`. Returns none unless it is a mesh.
std::vector<glm::dvec3> read_points(const Document& document, const Element& element);

/// Reads the <geometry> `element`. Throws Error if its indices do not match its counts.
Geometry read_geometry(const Document& document, const Element& element, ReadContext& context);

}  // namespace orrery::detail::assets::collada
