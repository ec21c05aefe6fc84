#pragma once

#include "assets/authoring/read_context.hpp"
#include "assets/fbx/document.hpp"
#include "assets/material/material_desc.hpp"

namespace orrery::detail::assets::fbx {

/// Adds the materials of an FBX document to a MaterialSet on first use.
class MaterialReader {
 public:
  MaterialReader(const Document& document, ReadContext& context);

  /// Returns the index in `Model::materials` of `material`, on a mesh whose second UV set is named
  /// `second_uv_set`.
  std::uint32_t use_material(const Object& material, std::string_view second_uv_set);

  [[nodiscard]] const MaterialSet& get_material_set() const { return material_set_; }

 private:
  MaterialDesc read_material(const Object& material, std::string_view second_uv_set);
  TextureDesc read_texture(const Object& texture, std::string_view second_uv_set);

  ReadContext& context_;
  bool is_from_blender_;
  /// The Content record of each embedded image, by file name. An image that several Video objects name is
  /// embedded in only one.
  std::map<std::string_view, const Record*> embedded_images_;
  std::map<std::pair<const Object*, std::string_view>, std::uint32_t> material_indices_;
  MaterialSet material_set_;
};

}  // namespace orrery::detail::assets::fbx
