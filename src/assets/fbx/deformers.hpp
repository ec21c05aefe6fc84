// The skins and blend shapes of FBX meshes.
#pragma once

#include "assets/authoring/polygon_mesh.hpp"
#include "assets/fbx/node_tree.hpp"

namespace orrery::detail::assets::fbx {

/// A slider that blends through a sequence of shapes, each of which becomes a morph target.
struct BlendChannel {
  /// Appends the weight of each shape to `weights`, for the slider at `percent`.
  void append_weights(double percent, std::vector<double>& weights) const;

  /// The slider is `property` of `object`.
  const Object* object = nullptr;
  std::string_view property{};
  /// For each shape, the slider's value at which it has the weight 1.
  std::vector<double> full_percents{};
  double default_percent = 0;
};

/// Adds the blend shapes of `geometry` to `mesh`, and returns their channels.
std::vector<BlendChannel> read_blend_shapes(const Document& document, const Object& geometry,
                                            PolygonMesh& mesh, ReadContext& context);

/// Adds the skin of `geometry`, if it has one, to `mesh`, which must already have its blend shapes. `model`
/// is the node that shows it, and `world_transforms` are those of `context.desc.nodes`.
void read_skin(const Document& document, const Object& geometry, const Object& model, const NodeTree& tree,
               std::span<const glm::dmat4> world_transforms, PolygonMesh& mesh, ReadContext& context);

}  // namespace orrery::detail::assets::fbx
