#include "assets/collada/controllers.hpp"

#include "assets/collada/geometry.hpp"
#include "core/index.hpp"
#include "io/text_scanner.hpp"

#include <numeric>

namespace orrery::detail::assets::collada {

ControllerReader::ControllerReader(const Document& document, const NodeTree& tree, ReadContext& context)
    : document_(document), tree_(tree), context_(context) {
  std::set<Element> referenced_controllers;
  std::vector<Element> morphs;
  document.get_root().find_node([&](const Element& element) {
    if (has_name(element, "morph")) morphs.push_back(element);
    if (has_name(element, "instance_controller") || has_name(element, "skin"))
      referenced_controllers.insert(document.find_element(
          "controller", element.attribute(has_name(element, "skin") ? "source" : "url").value()));
    return false;
  });
  for (const Element& morph : morphs) {
    if (!referenced_controllers.contains(morph.parent()))
      implicit_morphs_.try_emplace(document.find_element("geometry", morph.attribute("source").value()),
                                   morph);
  }
}

ControllerChain ControllerReader::resolve_instance(const Element& instance) const {
  ControllerChain chain;
  std::string_view url = instance.attribute("url").value();
  Element controller =
      has_name(instance, "instance_controller") ? document_.find_element("controller", url) : Element();
  for (const auto& [type, element] : {std::pair("skin", &chain.skin), {"morph", &chain.morph}}) {
    *element = controller.child(type);
    if (element->empty()) continue;
    url = element->attribute("source").value();
    controller = document_.find_element("controller", url);
  }
  chain.geometry = document_.find_element("geometry", url);
  if (chain.geometry.empty()) {
    if (!controller.empty())
      throw_error("the controller {} must be a skin over a morph, a skin or a morph",
                  quote_for_message(instance.attribute("url").value()));
    context_.warnings.insert("skipped the geometry " + quote_for_message(url) +
                             ", which is not in this file");
  } else if (const auto morph = implicit_morphs_.find(chain.geometry);
             chain.morph.empty() && morph != implicit_morphs_.end()) {
    chain.morph = morph->second;
  }
  return chain;
}

void ControllerReader::read_morph(const Element& morph, PolygonMesh& mesh) const {
  const Element targets = morph.child("targets");
  const std::vector ids = document_.read_names(document_.find_input_source(targets, "MORPH_TARGET"));
  const std::vector weights =
      document_.read_source(document_.find_input_source(targets, "MORPH_WEIGHT")).numbers;
  if (ids.size() != weights.size())
    throw_error("a <morph> has {} targets, but {} weights", ids.size(), weights.size());
  const bool is_relative = std::string_view(morph.attribute("method").value()) == "RELATIVE";
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const Element geometry = document_.resolve_url({}, "geometry", ids[i]);
    PolygonMesh::Shape& shape =
        mesh.shapes.emplace_back(get_display_name(geometry), static_cast<float>(weights[i]));
    context_.budget.consume(1, sizeof shape + shape.name.size());
    if (weights[i] == 0 && !context_.options.animation) continue;
    shape.offsets = read_points(document_, geometry);
    if (shape.offsets.size() != mesh.points.size()) {
      throw_error("the morph target {} must have {} positions, got {}", quote_for_message(shape.name),
                  mesh.points.size(), shape.offsets.size());
    }
    shape.points.resize(mesh.points.size());
    std::ranges::iota(shape.points, 0);
    if (!is_relative) std::ranges::transform(shape.offsets, mesh.points, shape.offsets.begin(), std::minus());
  }
}

void ControllerReader::read_skin(const Element& skin, const Element& instance, std::uint32_t node,
                                 PolygonMesh& mesh) const {
  constexpr std::size_t matrix_size = 16;
  const std::vector bind_shape_numbers = document_.read_numbers(skin.child("bind_shape_matrix"));
  if (!bind_shape_numbers.empty() && bind_shape_numbers.size() != matrix_size)
    throw_error("a <bind_shape_matrix> must have 16 numbers, got {}", bind_shape_numbers.size());
  const glm::dmat4 bind_shape =
      bind_shape_numbers.empty() ? glm::dmat4(1) : make_row_major_matrix(bind_shape_numbers);

  const std::vector names = document_.read_names(document_.find_input_source(skin.child("joints"), "JOINT"));
  const std::vector matrices =
      document_.read_source(document_.find_input_source(skin.child("joints"), "INV_BIND_MATRIX")).numbers;
  if (matrices.size() < matrix_size * names.size())
    throw_error("a <skin> has {} joints, but {} inverse bind matrices", names.size(),
                matrices.size() / matrix_size);
  std::vector joints = tree_.find_joints(names, instance, node);
  joints.emplace_back();  // The bind shape itself, which moves the points without a joint.
  mesh.skin.name = get_display_name(skin.parent());
  for (std::size_t i = 0; i < joints.size(); ++i) {
    const std::optional<std::uint32_t> joint = joints[i];
    if (!joint && i < names.size())
      context_.warnings.insert("the joints of the skin " + quote_for_message(mesh.skin.name) +
                               " that are not in the scene keep their bind pose");
    mesh.skin.joints.push_back(joint.value_or(0));
    mesh.skin.inverse_bind_matrices.push_back(
        joint ? make_row_major_matrix(std::span(matrices).subspan(matrix_size * i)) * bind_shape
              : bind_shape);
  }

  // The weights may list the joints in another order.
  const Element weights_element = skin.child("vertex_weights");
  const std::vector weighted_names =
      document_.read_names(document_.find_input_source(weights_element, "JOINT"));
  read_influences(weights_element, weighted_names.size(), mesh);
  const bool has_same_order = weighted_names == names;
  std::map<std::string_view, std::size_t> joint_indices;
  for (std::size_t i = 0; i < names.size(); ++i) joint_indices.try_emplace(names[i], i);
  for (PolygonMesh::Influence& influence : mesh.influences) {
    if (influence.joint == no_index) {
      influence.joint = static_cast<std::uint32_t>(names.size());
    } else if (!has_same_order) {
      const auto entry = joint_indices.find(weighted_names[influence.joint]);
      if (entry == joint_indices.end())
        throw_error("the joint {} has no inverse bind matrix",
                    quote_for_message(weighted_names[influence.joint]));
      influence.joint = static_cast<std::uint32_t>(entry->second);
    }
  }
}

void ControllerReader::read_influences(const Element& weights_element, std::size_t joint_count,
                                       PolygonMesh& mesh) const {
  const auto get_offset = [&](const char* semantic) {
    return get_count_attribute(weights_element.find_child_by_attribute("input", "semantic", semantic),
                               "offset");
  };
  const std::size_t joint_offset = get_offset("JOINT");
  const std::size_t weight_offset = get_offset("WEIGHT");
  std::size_t stride = 1;
  for (const Element& input : weights_element.children("input"))
    stride = std::max(stride, get_count_attribute(input, "offset") + 1);
  const std::vector weights =
      document_.read_source(document_.find_input_source(weights_element, "WEIGHT")).numbers;
  std::vector<std::uint32_t> counts;
  std::vector<std::uint32_t> indices;
  document_.append_indices(weights_element.child("vcount"), counts);
  document_.append_indices(weights_element.child("v"), indices);
  if (const std::size_t total = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
      total > indices.size() / stride)
    throw_error("a <vertex_weights> declares {} influences, but has {}", total, indices.size() / stride);

  std::size_t first_index = 0;
  for (std::uint32_t point = 0; point < counts.size(); ++point) {
    for (std::uint32_t i = 0; i < counts[point]; ++i, first_index += stride) {
      const std::uint32_t joint = indices[first_index + joint_offset];
      const std::uint32_t weight = indices[first_index + weight_offset];
      if (joint != no_index && joint >= joint_count)
        throw_error("joint index {} is out of range: there are {} joints", joint, joint_count);
      if (weight >= weights.size())
        throw_error("weight index {} is out of range: there are {} weights", weight, weights.size());
      mesh.influences.push_back({point, joint, static_cast<float>(weights[weight])});
    }
  }
}

}  // namespace orrery::detail::assets::collada
