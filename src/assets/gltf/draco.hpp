// Primitives that KHR_draco_mesh_compression compresses.
#pragma once

#include "assets/gltf/accessor.hpp"

#include <memory>

namespace draco {
class Mesh;
}

namespace orrery::detail::assets {

/// The decoded triangles and attributes of one primitive.
class DracoPrimitive {
 public:
  /// Decodes the buffer view that the extension object `compression` names. Throws Error if it is malformed,
  /// or declares more than `max_triangle_count` triangles or more data than `document` allows.
  DracoPrimitive(GltfDocument& document, const GltfValue& compression, std::size_t max_triangle_count);

  /// Returns three vertex indices for each triangle. They are not validated.
  [[nodiscard]] std::vector<glm::uvec3> read_triangles() const;
  /// Returns the elements of the attribute `name`, which live as long as this object, or no value if it is
  /// not compressed.
  std::optional<DecodedElements> read_attribute(const char* name);

 private:
  GltfDocument& document_;
  GltfValue attribute_ids_;
  std::shared_ptr<const draco::Mesh> mesh_;
  std::deque<std::string> attribute_bytes_;
};

}  // namespace orrery::detail::assets
