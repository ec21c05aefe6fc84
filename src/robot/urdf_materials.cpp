#include "robot/urdf_materials.hpp"

#include <glm/gtc/color_space.hpp>

namespace orrery::detail::robot {
namespace {

bool is_material_definition(const Element& material) {
  return !material.child("color").empty() || !material.child("texture").attribute("filename").empty();
}

}  // namespace

UrdfMaterials::UrdfMaterials(const UrdfDocument& document, ResolveUri resolve_uri)
    : document_(document), resolve_uri_(std::move(resolve_uri)) {
  for (const char* query : {"material", "link/visual/material"}) {
    for (const pugi::xpath_node& match : document.robot_element().select_nodes(query)) {
      if (is_material_definition(match.node()))
        definitions_.emplace(match.node().attribute("name").value(), match.node());
    }
  }
}

std::optional<Material> UrdfMaterials::read_material(const Element& visual,
                                                     std::vector<std::string>& warnings) {
  Element element = visual.child("material");
  if (element.empty()) return std::nullopt;
  if (!is_material_definition(element)) {
    const auto definition = definitions_.find(element.attribute("name").value());
    if (definition == definitions_.end()) return std::nullopt;
    element = definition->second;
  }
  // RViz displays the components as they are, so they are sRGB.
  const glm::vec4 rgba = glm::clamp(document_.read_numbers<4>(element.child("color"), "rgba", 1), 0.0, 1.0);
  Material material{.color = glm::convertSRGBToLinear(rgba)};
  if (const std::string uri = element.child("texture").attribute("filename").value(); !uri.empty()) {
    const auto [entry, is_new] = textures_.try_emplace(uri);
    try {
      if (is_new) entry->second = make_texture(read_image(resolve_uri_(uri)));
    } catch (const Error& error) {
      warnings.emplace_back(error.what());
    }
    material.color_map = entry->second;
  }
  return material;
}

}  // namespace orrery::detail::robot
