// A minimal writer of binary glTF 2.0.
#pragma once

#include <orrery/assets/model.hpp>

#include <nlohmann/json.hpp>

namespace orrery::detail::proxies {

using GltfJson = nlohmann::ordered_json;

GltfJson to_json_array(const glm::dvec3& vector);

/// Returns a `pbrMetallicRoughness` object for a matte dielectric with the RGBA colour `base_color`.
GltfJson make_matte_surface(const GltfJson& base_color);

class GlbWriter {
 public:
  /// Appends `mesh`, which must have triangles, and its `material`, and returns the mesh's index. With
  /// `is_unit_sphere`, the positions are also the normals; otherwise the mesh has no normals, and viewers
  /// shade it flat.
  std::size_t add_mesh(const Mesh& mesh, bool is_unit_sphere, const GltfJson& material);

  /// Appends `node` as a root of the scene.
  void add_node(GltfJson node);
  [[nodiscard]] std::size_t node_count() const { return node_count_; }

  /// Returns the bytes of the file. Call it only once. Throws Error if the file would exceed 4 GiB.
  std::string serialize_file();

 private:
  /// Appends `bytes` as a buffer view for `target`, and `accessor` as its accessor. Returns the accessor's
  /// index.
  std::size_t add_accessor(std::string_view bytes, int target, GltfJson accessor);

  GltfJson document_{{"asset", {{"version", "2.0"}, {"generator", "Orrery"}}}, {"scene", 0}};
  std::string binary_chunk_;
  std::size_t node_count_ = 0;
};

}  // namespace orrery::detail::proxies
