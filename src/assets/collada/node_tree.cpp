#include "assets/collada/node_tree.hpp"

#include "assets/mesh/attributes.hpp"
#include "io/text_scanner.hpp"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace orrery::detail::assets::collada {
namespace {

/// The RenderMan skew: a shear along `translation_axis` that turns `rotation_axis` by `angle` radians.
glm::dmat4 make_skew_matrix(double angle, const glm::dvec3& rotation_axis,
                            const glm::dvec3& translation_axis) {
  const glm::dvec3 direction = normalize_or_zero(translation_axis);
  const double along = glm::dot(rotation_axis, direction);
  const glm::dvec3 normal = normalize_or_zero(rotation_axis - along * direction);
  const double initial_angle = std::atan2(along, glm::dot(rotation_axis, normal));
  return {glm::dmat3(1) +
          (std::tan(initial_angle + angle) - std::tan(initial_angle)) * glm::outerProduct(direction, normal)};
}

/// Returns the transform from the file's unit to metres and, with `turn_up_axis`, from its up axis to +Y.
glm::dmat4 compute_world_conversion(const Element& asset, bool turn_up_axis) {
  const double metres_per_unit = get_number_attribute(asset.child("unit"), "meter", 1);
  if (!(metres_per_unit > 0))
    throw_error("the file's unit must be a positive number, got {}",
                quote_for_message(asset.child("unit").attribute("meter").value()));
  const std::string_view up_axis = asset.child("up_axis").text().as_string("Y_UP");
  glm::dmat3 rotation(1);
  if (equals_ignoring_case(up_axis, "x_up")) {
    rotation = {0, 1, 0, -1, 0, 0, 0, 0, 1};
  } else if (equals_ignoring_case(up_axis, "z_up")) {
    rotation = {1, 0, 0, 0, 0, -1, 0, 1, 0};
  } else if (turn_up_axis && !equals_ignoring_case(up_axis, "y_up")) {
    throw_error("the up axis must be X_UP, Y_UP or Z_UP, got {}", quote_for_message(up_axis));
  }
  return {metres_per_unit * (turn_up_axis ? rotation : glm::dmat3(1))};
}

/// Whether the <node> `element` is visible. COLLADA has no visibility of its own. This is FCollada's
/// extension, whose value is a boolean or a number.
bool read_visibility(const Document& document, const Element& element) {
  for (const Element& extra : element.children("extra")) {
    for (const Element& technique : extra.children("technique")) {
      const Element visibility = technique.child("visibility");
      if (visibility.empty()) continue;
      return !equals_ignoring_case(visibility.child_value(), "false") &&
             document.read_numbers(visibility) != std::vector{0.0};
    }
  }
  return true;
}

}  // namespace

glm::dmat4 make_row_major_matrix(std::span<const double> numbers) {
  return {glm::transpose(glm::make_mat3x4(numbers.data()))};
}

glm::dmat4 TransformStep::to_matrix() const {
  const auto get_vector = [&](std::size_t first) { return glm::make_vec3(&numbers[first]); };
  const std::string_view type = element.name();
  const glm::dmat4 identity(1);
  if (type == "matrix") return make_row_major_matrix(numbers);
  if (type == "translate") return glm::translate(identity, get_vector(0));
  if (type == "scale") return glm::scale(identity, get_vector(0));
  if (type == "lookat") return glm::inverse(glm::lookAt(get_vector(0), get_vector(3), get_vector(6)));
  if (type == "skew") return make_skew_matrix(glm::radians(numbers[0]), get_vector(1), get_vector(4));
  // Exporters write the identity with a zero axis.
  return get_vector(0) == glm::dvec3(0) ? identity
                                        : glm::rotate(identity, glm::radians(numbers[3]), get_vector(0));
}

std::vector<TransformStep> read_transform_steps(const Document& document, const Element& element) {
  constexpr std::array<std::pair<std::string_view, std::size_t>, 6> number_counts{
      {{"matrix", 16}, {"translate", 3}, {"rotate", 4}, {"scale", 3}, {"lookat", 9}, {"skew", 7}}};
  std::vector<TransformStep> steps;
  for (const Element& child : element.children()) {
    for (const auto& [type, count] : number_counts) {
      if (!has_name(child, type)) continue;
      const std::vector numbers = document.read_numbers(child);
      if (numbers.size() != count)
        throw_error("the <{}> of {} must have {} numbers, got {}", type,
                    quote_for_message(get_display_name(element)), count, numbers.size());
      steps.push_back({.element = child, .number_count = count});
      std::ranges::copy(numbers, steps.back().numbers.begin());
    }
  }
  return steps;
}

glm::dmat4 multiply_steps(std::span<const TransformStep> steps) {
  glm::dmat4 product(1);
  for (const TransformStep& step : steps) product *= step.to_matrix();
  return glm::dmat4x3(product);  // Removes rounding errors from the last row.
}

NodeTree::NodeTree(const Document& document, ReadContext& context) : document_(document), context_(context) {
  const Element root = document.get_root();
  const Element instance = root.child("scene").child("instance_visual_scene");
  const Element scene = instance.empty()
                            ? root.child("library_visual_scenes").child("visual_scene")
                            : document.resolve_url({}, "visual_scene", instance.attribute("url").value());
  if (scene.empty()) throw Error("the COLLADA file has no <visual_scene>");
  add_subtree(scene, std::nullopt, true, 0);
  context.desc.nodes[0].matrix = compute_world_conversion(root.child("asset"), context.options.turn_up_axis);
}

void NodeTree::add_subtree(const Element& element, std::optional<std::uint32_t> parent, bool is_instance_root,
                           int depth) {
  if (depth > max_node_depth)
    throw_error("the nodes form a cycle, or nest deeper than the limit of {} levels", max_node_depth);
  context_.budget.consume(std::distance(element.begin(), element.end()), sizeof(TransformStep));
  const std::uint32_t index =
      context_.add_node({.name = get_display_name(element),
                         .parent = parent,
                         .matrix = multiply_steps(read_transform_steps(document_, element)),
                         .visible = read_visibility(document_, element)});
  entries_.push_back({element, 0, parent && !is_instance_root ? entries_[*parent].instance_root : index});
  instances_[element].push_back(index);
  for (const Element& child : element.children("node")) add_subtree(child, index, false, depth + 1);
  for (const Element& instance : element.children("instance_node")) {
    const std::string_view url = instance.attribute("url").value();
    Element child = document_.find_element("node", url);
    if (child.empty()) child = document_.find_element("visual_scene", url);
    if (child.empty()) {
      context_.warnings.insert("skipped the node " + quote_for_message(url) + ", which is not in this file");
    } else {
      add_subtree(child, index, true, depth + 1);
    }
  }
  entries_[index].subtree_end = static_cast<std::uint32_t>(entries_.size());
}

std::span<const std::uint32_t> NodeTree::find_instances(const Element& element) const {
  const auto entry = instances_.find(element);
  return entry == instances_.end() ? std::span<const std::uint32_t>() : entry->second;
}

std::vector<std::optional<std::uint32_t>> NodeTree::find_joints(std::span<const std::string_view> names,
                                                                const Element& instance,
                                                                std::uint32_t node) const {
  // A name is the sid of a node under a <skeleton>. Exporters also use ids and names, and omit skeletons, so
  // the search widens until every joint is found.
  const std::uint32_t instance_root = entries_[node].instance_root;
  std::vector<std::uint32_t> skeleton_roots;
  for (const Element& skeleton : instance.children("skeleton")) {
    const std::span roots = find_instances(document_.find_element("node", skeleton.child_value()));
    if (roots.empty()) continue;
    const auto root = std::ranges::lower_bound(roots, instance_root);
    skeleton_roots.push_back(root != roots.end() && *root < entries_[instance_root].subtree_end ? *root
                                                                                                : roots[0]);
  }
  std::map<std::string_view, std::uint32_t> nodes_by_name;
  const auto index_subtrees = [&](const std::vector<std::uint32_t>& roots) {
    if (std::ranges::all_of(names, [&](std::string_view name) { return nodes_by_name.contains(name); }))
      return;
    for (const char* attribute : {"sid", "id", "name"}) {
      for (const std::uint32_t root : roots) {
        context_.budget.consume(entries_[root].subtree_end - root, 2 * sizeof(Entry));
        for (std::uint32_t i = root; i < entries_[root].subtree_end; ++i)
          nodes_by_name.try_emplace(entries_[i].element.attribute(attribute).value(), i);
      }
    }
  };
  index_subtrees(skeleton_roots);
  index_subtrees({instance_root});
  index_subtrees({0});
  std::vector<std::optional<std::uint32_t>> joints;
  for (const std::string_view name : names) {
    const auto entry = nodes_by_name.find(name);
    joints.push_back(entry == nodes_by_name.end() ? std::nullopt : std::optional(entry->second));
  }
  return joints;
}

}  // namespace orrery::detail::assets::collada
