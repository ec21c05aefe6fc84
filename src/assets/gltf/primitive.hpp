#pragma once

#include "assets/gltf/document.hpp"
#include "assets/mesh/vertex_subset.hpp"

namespace orrery::detail::assets {

/// The deformations of a mesh that are needed, and so are read.
struct GltfDeformations {
  bool reads_joints = false;
  /// The morph targets with their names and default weights, but no offsets.
  std::vector<MorphTarget> morph_targets;
  /// For each of `morph_targets`, whether to read its offsets.
  std::vector<bool> reads_morph_target;
};

/// Upper bounds on the size of a primitive, from the counts that its accessors declare.
struct GltfPrimitiveSize {
  std::size_t vertices = 0;
  std::size_t triangles = 0;
  std::size_t animation_values = 0;
};

/// Returns the size of what `read_primitive` would read, without loading any buffer.
GltfPrimitiveSize measure_primitive(const GltfDocument& document, const GltfValue& primitive,
                                    const GltfDeformations& deformations);

/// Returns `primitive` in its bind pose, with only the vertices that it references. `subset` is scratch
/// storage.
Mesh read_primitive(GltfDocument& document, const GltfValue& primitive, const GltfDeformations& deformations,
                    VertexSubset& subset);

}  // namespace orrery::detail::assets
