#pragma once

#include "assets/authoring/polygon_mesh.hpp"
#include "assets/fbx/document.hpp"

namespace orrery::detail::assets::fbx {

/// Decodes the array of `record` as points or directions. Throws Error unless its size is a multiple of 3.
std::vector<glm::dvec3> read_vectors(const Record& record, MemoryBudget& budget);

/// Reads the points and polygons of a Geometry object of the subtype Mesh or Line and, with
/// `ReadOptions::appearance`, its attributes and material slots. Throws Error if the polygons are invalid.
PolygonMesh read_geometry(const Object& geometry, ReadContext& context);

/// Returns the name of the second UV set of `geometry`, or an empty view if it has none.
std::string_view get_second_uv_set_name(const Object& geometry);

}  // namespace orrery::detail::assets::fbx
