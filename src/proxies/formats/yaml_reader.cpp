// Reads the spheres of a cuRobo configuration or an XRDF file, as their planners load them. Both map link
// names to lists of spheres.
#include "core/format.hpp"
#include "io/text_scanner.hpp"
#include "proxies/formats/sphere_formats.hpp"

#include <yaml-cpp/yaml.h>

#include <ranges>
#include <set>

namespace orrery::detail::proxies {
namespace {

using Groups = std::vector<SphereModel::Group>;

/// Returns `node[key]`, or a null node if `node` is not a map or lacks `key`. yaml-cpp's subscript can throw
/// for a node that is not a map.
YAML::Node find_member(const YAML::Node& node, const std::string& key) {
  return node.IsMap() && node[key] ? node[key] : YAML::Node();
}

/// Returns the entries of `node`, or none if it is not a map. yaml-cpp's own lookup is a linear search.
std::map<std::string, YAML::Node> index_members(const YAML::Node& node) {
  std::map<std::string, YAML::Node> members;
  if (!node.IsMap()) return members;
  for (const auto& entry : node) members.emplace(entry.first.Scalar(), entry.second);
  return members;
}

/// Returns the elements of `node`, or none if it is not a sequence.
std::vector<YAML::Node> parse_sequence(const YAML::Node& node) {
  return node.IsSequence() ? std::vector<YAML::Node>(node.begin(), node.end()) : std::vector<YAML::Node>();
}

/// Returns the names in `node`: a sequence, one name, or null.
std::vector<std::string> parse_names(const YAML::Node& node) {
  if (node.IsNull()) return {};
  return node.IsScalar() ? std::vector{node.Scalar()} : node.as<std::vector<std::string>>();
}

/// Parses a number. yaml-cpp's own conversion depends on the global locale.
double parse_yaml_number(const YAML::Node& node) {
  const std::string& text = node.Scalar();
  if (equals_ignoring_case(text, ".nan")) return std::numeric_limits<double>::quiet_NaN();
  if (equals_ignoring_case(text, ".inf")) return std::numeric_limits<double>::infinity();
  const double value = parse_number_or_nan(text);
  if (std::isnan(value))
    throw_error("line {}: expected a number, got {}", node.Mark().line + 1, quote_for_message(text));
  return value;
}

/// Parses `node`, a map from names to numbers, or null.
std::map<std::string, double> parse_number_map(const YAML::Node& node) {
  std::map<std::string, double> values;
  for (const auto& [name, value] : index_members(node)) values[name] = parse_yaml_number(value);
  return values;
}

/// Appends the groups of `links`, a map from link name to a sequence of spheres. `sphere_count` is a running
/// total.
void parse_groups(const YAML::Node& links, Groups& groups, std::size_t& sphere_count) {
  for (const auto& link : links) {
    validate_sphere_count(groups.size());
    SphereModel::Group& group = groups.emplace_back(link.first.as<std::string>());
    if (!link.second.IsSequence() && !link.second.IsNull())
      throw_error("the link {} must have a list of spheres", quote_for_message(group.name));
    for (const YAML::Node& item : link.second) {
      const YAML::Node center = find_member(item, "center");
      const YAML::Node radius = find_member(item, "radius");
      if (!center.IsSequence() || center.size() != 3 || !radius.IsScalar())
        throw_error("line {}: a sphere must have a center of 3 numbers and a radius", item.Mark().line + 1);
      validate_sphere_count(++sphere_count);
      group.spheres.push_back(
          {{parse_yaml_number(center[0]), parse_yaml_number(center[1]), parse_yaml_number(center[2])},
           parse_yaml_number(radius)});
    }
  }
}

/// Returns `groups` with `buffers` added to the radii: null, one number, or a map from link name to a number.
/// A sphere whose radius is then negative is removed, because that disables it in cuRobo.
Groups add_buffers(Groups groups, const YAML::Node& buffers) {
  std::map<std::string, double> link_buffers = parse_number_map(buffers);
  const double shared_buffer = buffers.IsMap() || buffers.IsNull() ? 0 : parse_yaml_number(buffers);
  for (auto& [name, spheres] : groups) {
    const double buffer = shared_buffer + link_buffers[name];
    for (DSphere& sphere : spheres) {
      sphere.radius += buffer;
      validate_file_sphere(sphere);
    }
    std::erase_if(spheres, [](const DSphere& sphere) { return sphere.empty(); });
  }
  return groups;
}

/// Parses `node`, a map from each link's name to the links that it ignores.
std::vector<SphereModel::IgnoredLinks> parse_ignored_pairs(const YAML::Node& node) {
  std::vector<SphereModel::IgnoredLinks> pairs;
  for (const auto& [name, partners] : index_members(node)) {
    for (std::string& partner : parse_names(partners)) pairs.push_back({{std::move(partner), name}});
    validate_ignored_pair_count(pairs.size());
  }
  return pairs;
}

/// Returns the spheres of the geometry that `section` names, and of those that it clones, recursively.
Groups parse_xrdf_geometry(const YAML::Node& root, const YAML::Node& section) {
  const std::map<std::string, YAML::Node> geometries = index_members(find_member(root, "geometry"));
  std::vector<std::string> names{find_member(section, "geometry").Scalar()};
  std::set<std::string> visited_names{names[0]};
  Groups groups;
  std::size_t sphere_count = 0;
  bool has_spheres = false;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto geometry = geometries.find(names[i]);
    if (geometry == geometries.end()) {
      if (i == 0) break;
      throw_error("a geometry clones {}, which is not defined", quote_for_message(names[i]));
    }
    if (const YAML::Node links = find_member(geometry->second, "spheres"); links.IsMap()) {
      has_spheres = true;
      parse_groups(links, groups, sphere_count);
    }
    for (std::string& name : parse_names(find_member(geometry->second, "clone"))) {
      if (visited_names.insert(name).second) names.push_back(std::move(name));
    }
  }
  if (!has_spheres) throw Error("the collision section names no geometry with spheres");
  return add_buffers(std::move(groups), find_member(section, "buffer_distance"));
}

/// Whether the sequence `node` has the numbers `expected`.
bool equals_numbers(const YAML::Node& node, const std::vector<double>& expected) {
  return std::ranges::equal(expected, parse_sequence(node), {}, {}, parse_yaml_number);
}

SphereModel parse_xrdf(const YAML::Node& root) {
  const YAML::Node world_collision = find_member(root, "world_collision");
  SphereModel model{.robot = true,
                    .groups = parse_xrdf_geometry(
                        root, world_collision.IsMap() ? world_collision : find_member(root, "collision"))};
  if (const YAML::Node self_collision = find_member(root, "self_collision"); self_collision.IsMap()) {
    model.ignored_pairs = parse_ignored_pairs(find_member(self_collision, "ignore"));
    if (find_member(self_collision, "geometry").IsScalar())
      model.self_collision_groups = parse_xrdf_geometry(root, self_collision);
  }
  // A joint that is not in the configuration space stays at its default position.
  model.locked_joints = parse_number_map(find_member(root, "default_joint_positions"));
  for (const std::string& name : parse_names(find_member(find_member(root, "cspace"), "joint_names")))
    model.home.insert(model.locked_joints.extract(name));
  for (const YAML::Node& modifier : parse_sequence(find_member(root, "modifiers"))) {
    const YAML::Node frame = find_member(modifier, "add_frame");
    const YAML::Node transform = find_member(frame, "fixed_transform");
    if (find_member(frame, "frame_name").Scalar() == SphereModel::attached_object_name &&
        equals_numbers(find_member(transform, "position"), {0, 0, 0}) &&
        equals_numbers(find_member(find_member(transform, "orientation"), "xyz"), {0, 0, 0})) {
      model.attached_to = find_member(frame, "parent_frame_name").Scalar();
    }
  }
  return model;
}

/// The enclosing `robot_cfg` and `kinematics` maps are each optional. Without `collision_link_names`, the
/// file is a list of spheres for a configuration to use.
SphereModel parse_curobo(const YAML::Node& root) {
  const YAML::Node config = find_member(root, "robot_cfg").IsMap() ? root["robot_cfg"] : root;
  const YAML::Node kinematics = find_member(config, "kinematics").IsMap() ? config["kinematics"] : config;
  const YAML::Node links = find_member(kinematics, "collision_spheres");
  if (links.IsScalar()) throw_error("the spheres are in the file {}; read that file instead", links.Scalar());
  if (!links.IsMap()) throw Error("the file has no collision_spheres map");
  Groups groups;
  std::size_t sphere_count = 0;
  parse_groups(links, groups, sphere_count);

  // cuRobo loads only the listed links, and replaces the spheres of a link that has extra ones by disabled
  // slots.
  const YAML::Node listed_links = find_member(kinematics, "collision_link_names");
  const bool is_configuration = static_cast<bool>(kinematics["collision_link_names"]);
  const auto loaded_names = std::ranges::to<std::set>(parse_names(listed_links));
  const std::map<std::string, YAML::Node> replaced_links =
      index_members(find_member(kinematics, "extra_collision_spheres"));
  std::erase_if(groups, [&](const SphereModel::Group& group) {
    return (is_configuration && !loaded_names.contains(group.name)) || replaced_links.contains(group.name);
  });

  SphereModel model{
      .robot = true,
      .groups = add_buffers(std::move(groups), find_member(kinematics, "collision_sphere_buffer"))};
  if (!is_configuration) {
    if (!kinematics.is(root))
      model.warnings.emplace_back("cuRobo loads no spheres until collision_link_names lists their links");
    return model;
  }
  model.ignored_pairs = parse_ignored_pairs(find_member(kinematics, "self_collision_ignore"));
  model.self_collision_groups = add_buffers(model.groups, find_member(kinematics, "self_collision_buffer"));
  model.locked_joints = parse_number_map(find_member(kinematics, "lock_joints"));
  const YAML::Node cspace = find_member(kinematics, "cspace");
  for (const auto& [name, position] :
       std::views::zip(parse_names(find_member(cspace, "joint_names")),
                       parse_sequence(find_member(cspace, "default_joint_position")))) {
    if (!model.locked_joints.contains(name)) model.home[name] = parse_yaml_number(position);
  }
  const YAML::Node object =
      find_member(find_member(kinematics, "extra_links"), SphereModel::attached_object_name);
  if (equals_numbers(find_member(object, "fixed_transform"), {0, 0, 0, 1, 0, 0, 0}))
    model.attached_to = find_member(object, "parent_link_name").Scalar();
  return model;
}

}  // namespace

SphereModel parse_yaml_spheres(const std::string& text) {
  try {
    const YAML::Node root = YAML::Load(text);
    return find_member(root, "format").Scalar() == "xrdf" ? parse_xrdf(root) : parse_curobo(root);
  } catch (const YAML::BadConversion& error) {
    throw_error("line {}: expected a number or a name", error.mark.line + 1);
  } catch (const YAML::Exception& error) {
    throw_error("line {}: not valid YAML: {}", error.mark.line + 1, error.msg);
  }
}

}  // namespace orrery::detail::proxies
