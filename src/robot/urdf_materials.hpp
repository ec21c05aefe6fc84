#pragma once

#include <orrery/assets/material.hpp>

#include "robot/urdf_document.hpp"

#include <filesystem>
#include <functional>
#include <vector>

namespace orrery::detail::robot {

/// The `<material>` elements of a URDF. One with a colour or a texture defines its name for all the others.
class UrdfMaterials {
 public:
  using ResolveUri = std::function<std::filesystem::path(const std::string&)>;

  /// `document` must outlive this object. `resolve_uri` returns the file of a texture, or throws Error.
  UrdfMaterials(const UrdfDocument& document, ResolveUri resolve_uri);

  /// Returns the material of the `<visual>` element `visual`, if it has one. An unreadable texture adds to
  /// `warnings`. Throws Error if the colour is malformed.
  std::optional<Material> read_material(const Element& visual, std::vector<std::string>& warnings);

 private:
  const UrdfDocument& document_;
  ResolveUri resolve_uri_;
  std::map<std::string_view, Element> definitions_;
  /// By URI. A texture that could not be read has no image.
  std::map<std::string, Texture> textures_;
};

}  // namespace orrery::detail::robot
