#pragma once

#include "assets/gltf/document.hpp"
#include "assets/material/material_desc.hpp"

namespace orrery::detail::assets {

/// Whether GltfAppearance reads the extension `name`, or warns about each texture that needs it.
bool is_known_appearance_extension(std::string_view name);

/// Collects the materials, cameras and lights that a glTF's default scene uses.
class GltfAppearance {
 public:
  /// `directory` contains the model file.
  GltfAppearance(GltfDocument& document, std::filesystem::path directory)
      : document_(document), directory_(std::move(directory)) {}

  /// Returns the index in `Model::materials` of glTF material `index`. -1 selects glTF's default material.
  std::uint32_t use_material(int index);

  /// Adds the camera and the light of node `index`, if it has them, transformed by `world_transform`. A
  /// hidden node keeps its camera, as KHR_node_visibility specifies.
  void add_node(int index, const glm::dmat4& world_transform, bool is_visible);

  /// Decodes the images, and moves the materials, cameras and lights into `model`.
  void finish(Model& model);

 private:
  [[nodiscard]] GltfValue root() const;
  MaterialDesc read_material(const GltfValue& material);
  MaterialDesc::Layers read_layers(const GltfValue& material);
  TextureDesc read_texture(const GltfValue& texture_info);
  std::uint32_t add_texture_image(const GltfValue& texture);

  GltfDocument& document_;
  std::filesystem::path directory_;
  MaterialSet material_set_;
  std::map<int, std::uint32_t> material_indices_;
  std::vector<Camera> cameras_;
  std::vector<Light> lights_;
};

}  // namespace orrery::detail::assets
