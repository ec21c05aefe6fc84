// Conversion and repair of vertex attributes, shared by the readers.
#pragma once

#include <orrery/assets/model.hpp>

#include "geometry/numeric.hpp"

namespace orrery::detail::assets {

/// Calls `function(values, name)` for each optional per-vertex array of `mesh`.
template <class MeshType, class Function>
void for_each_attribute(MeshType& mesh, const Function& function) {
  function(mesh.normals, "normals");
  function(mesh.uvs, "uvs");
  function(mesh.second_uvs, "second_uvs");
  function(mesh.colors, "colors");
  function(mesh.tangents, "tangents");
  for (auto& set : mesh.joint_sets) {
    function(set.joints, "joint_sets[].joints");
    function(set.weights, "joint_sets[].weights");
  }
  for (auto& target : mesh.morph_targets) {
    function(target.positions, "morph_targets[].positions");
    function(target.normals, "morph_targets[].normals");
    function(target.tangents, "morph_targets[].tangents");
  }
}

/// Returns `v` normalised, or zero if its length is zero or not finite.
inline glm::dvec3 normalize_or_zero(const glm::dvec3& v) {
  const double length = compute_robust_length(v);
  return length > 0 && length < infinity<double> ? v / length : glm::dvec3(0);
}

inline glm::vec4 srgb_to_linear(const glm::vec4& color) {
  const auto to_linear = [](float c) {
    return c <= 0.04045F ? c / 12.92F : std::pow((c + 0.055F) / 1.055F, 2.4F);
  };
  return {to_linear(color.r), to_linear(color.g), to_linear(color.b), color.a};
}

/// Converts a UV whose origin is the bottom left corner to one whose origin is the top left.
inline glm::vec2 flip_uv(double u, double v) { return {u, 1 - v}; }

/// Converts sRGB vertex colours to linear. They are taken as 0 to 255 if any channel is at least 2, and
/// otherwise as 0 to 1.
void decode_colors(std::vector<glm::vec4>& colors);

/// Repairs the attributes of `mesh` for rendering: unit normals and tangents, finite UVs, and colours in
/// [0, 1]. Invalid normals are recomputed, or removed if all are invalid. One invalid tangent removes all the
/// tangents.
void repair_attributes(Mesh& mesh);

}  // namespace orrery::detail::assets
