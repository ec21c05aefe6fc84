#include "assets/collada/materials.hpp"

#include "assets/assimp/helper_client.hpp"
#include "io/text_scanner.hpp"

namespace orrery::detail::assets::collada {
namespace {

struct StringWriter : pugi::xml_writer {
  void write(const void* data, std::size_t size) override {
    text.append(static_cast<const char*>(data), size);
  }

  std::string text;
};

Element find_effect(const Document& document, const Element& material) {
  return document.find_element("effect", material.child("instance_effect").attribute("url").value());
}

}  // namespace

std::optional<std::uint32_t> MaterialReader::use_material(const Element& instance, const MaterialSlot& slot) {
  const Element bindings = instance.child("bind_material").child("technique_common");
  context_.budget.consume(std::distance(bindings.begin(), bindings.end()), sizeof(Element));
  Element binding = bindings.find_child(
      [&](const Element& child) { return child.attribute("symbol").value() == slot.symbol; });
  // Exporters also name the material itself, or omit the symbol.
  Element material = binding.empty() ? document_.find_element("material", slot.symbol) : Element();
  if (binding.empty() && material.empty()) binding = bindings.child("instance_material");
  const std::string_view url = binding.empty() ? slot.symbol : binding.attribute("target").value();
  if (material.empty()) material = document_.find_element("material", url);
  if (find_effect(document_, material).empty()) {
    if (!binding.empty())
      context_.warnings.insert("the material " + quote_for_message(url) +
                               " or its effect is not in this file");
    return std::nullopt;
  }

  Key key{material, {}};
  for (const Element& input : binding.children("bind_vertex_input")) {
    context_.budget.consume(1, sizeof(Key));
    if (slot.second_uv_set == get_number_attribute(input, "input_set", -1))
      key.second = input.attribute("semantic").value();
  }
  const auto [entry, inserted] =
      material_indices_.try_emplace(key, static_cast<std::uint32_t>(materials_.size()));
  if (inserted) materials_.push_back(key);
  return entry->second;
}

std::string MaterialReader::write_request() const {
  pugi::xml_document request;
  Element root = request.append_child("COLLADA");
  root.append_copy(document_.get_root().attribute("version"));
  for (const Element& images : document_.get_root().children("library_images")) root.append_copy(images);
  Element effects = root.append_child("library_effects");
  Element materials = root.append_child("library_materials");
  for (std::size_t i = 0; i < materials_.size(); ++i) {
    const std::string_view second_uv_name = materials_[i].second;
    const std::string id = std::to_string(i);
    const Element effect = effects.append_copy(find_effect(document_, materials_[i].first));
    effect.attribute("id") = id.c_str();
    effect.find_node([&](const Element& element) {
      context_.budget.consume(1, sizeof(MaterialDesc) / 4 + std::string_view(element.value()).size());
      // Assimp takes the digit in this attribute as the index of the UV set.
      if (pugi::xml_attribute name = element.attribute("texcoord"))
        name = !second_uv_name.empty() && name.value() == second_uv_name ? "1" : "0";
      return false;
    });
    Element material = materials.append_child("material");
    material.append_attribute("id") = id.c_str();
    material.append_child("instance_effect").append_attribute("url") = ("#" + id).c_str();
  }
  root.append_child("library_visual_scenes").append_child("visual_scene").append_attribute("id") = "scene";
  root.append_child("scene").append_child("instance_visual_scene").append_attribute("url") = "#scene";
  StringWriter writer;
  request.save(writer, "", pugi::format_raw);
  return std::move(writer.text);
}

MaterialSet MaterialReader::finish() const {
  if (materials_.empty()) return {};
  return assimp::parse_reply(assimp::run_helper(write_request()), materials_.size(), context_.directory,
                             context_.warnings);
}

}  // namespace orrery::detail::assets::collada
