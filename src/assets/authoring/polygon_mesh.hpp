#pragma once

#include "assets/authoring/read_context.hpp"

#include <functional>

namespace orrery::detail::assets {

/// A mesh of polygons over shared control points. `add_polygon_mesh` validates the point indices.
struct PolygonMesh {
  /// The weight of one joint on one point.
  struct Influence {
    std::uint32_t point;
    std::uint32_t joint;
    float weight;
  };

  /// A morph target. `offsets`, and `normal_offsets` unless it is empty, have an element for each of
  /// `points`.
  struct Shape {
    std::string name;
    float default_weight = 0;
    std::vector<std::uint32_t> points{};
    std::vector<glm::dvec3> offsets{};
    std::vector<glm::dvec3> normal_offsets{};
  };

  std::vector<glm::dvec3> points;
  /// For each corner of each polygon, an index into `points`. A point that no corner has is omitted.
  std::vector<std::uint32_t> corner_points;
  /// The number of corners of each polygon: 1 for a point, and 2 for a line segment.
  std::vector<std::uint32_t> polygon_sizes;
  /// The material slot of each polygon. A polygon past the end of the list has slot 0.
  std::vector<std::uint32_t> polygon_slots;
  /// Normals, UVs and colours, each with no elements or one for each corner.
  Mesh corner_attributes;

  std::vector<Influence> influences;
  /// Empty if the mesh is not skinned. Its last joint moves the points that have no influence.
  Skin skin;
  std::vector<Shape> shapes;
};

/// The result of `add_polygon_mesh`.
struct SplitMesh {
  struct Submesh {
    std::uint32_t slot;
    /// An index into `ModelDesc::meshes`.
    std::uint32_t mesh;
  };
  std::vector<Submesh> submeshes;
  /// The point that the positions are relative to.
  glm::dvec3 origin{0};
  /// An index into `ModelDesc::skins`.
  std::optional<std::uint32_t> skin;
};

/// Triangulates `source`, and adds to `context.desc` its skin and one mesh for each material slot. Throws
/// Error if an index is out of range, a point is not finite, or a limit is exceeded.
SplitMesh add_polygon_mesh(PolygonMesh source, ReadContext& context);

/// Attaches `mesh` to `node`. `transform` maps its points to node space, unless it is skinned. With
/// `ReadOptions::appearance`, `use_material` is called for each slot, and returns an index into
/// `Model::materials`.
void attach_mesh(const SplitMesh& mesh, std::uint32_t node, const glm::dmat4& transform,
                 const std::function<std::optional<std::uint32_t>(std::uint32_t)>& use_material,
                 ReadContext& context);

}  // namespace orrery::detail::assets
