#pragma once

#include "assets/collada/geometry.hpp"
#include "assets/material/material_desc.hpp"

namespace orrery::detail::assets::collada {

/// Collects the materials that a scene uses, and has Assimp interpret their effects, whose details differ
/// between exporters.
class MaterialReader {
 public:
  MaterialReader(const Document& document, ReadContext& context) : document_(document), context_(context) {}

  /// Returns the index in `Model::materials` of the material that `instance`, an <instance_geometry> or an
  /// <instance_controller>, binds to `slot`.
  std::optional<std::uint32_t> use_material(const Element& instance, const MaterialSlot& slot);

  /// Returns the materials that were used. Throws Error if the helper program is missing or fails.
  [[nodiscard]] MaterialSet finish() const;

 private:
  /// A <material>, and the name by which its textures select the second UV set.
  using Key = std::pair<Element, std::string_view>;

  /// Returns a COLLADA file with only the used materials, whose ids are their indices.
  [[nodiscard]] std::string write_request() const;

  const Document& document_;
  ReadContext& context_;
  std::map<Key, std::uint32_t> material_indices_;
  std::vector<Key> materials_;
};

}  // namespace orrery::detail::assets::collada
