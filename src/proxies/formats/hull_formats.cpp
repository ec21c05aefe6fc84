#include "proxies/formats/hull_formats.hpp"

#include "geometry/validate.hpp"
#include "geometry/weld.hpp"
#include "io/text_scanner.hpp"
#include "proxies/formats/urdf_splice.hpp"

#include <algorithm>

namespace orrery::detail::proxies {
namespace {

void validate_hull(const ConvexHull& hull) {
  constexpr std::size_t tetrahedron_size = 4;
  if (hull.vertices.size() < tetrahedron_size || hull.triangles.size() < tetrahedron_size) {
    throw_error("a hull must have at least 4 vertices and 4 triangles, got {} and {}", hull.vertices.size(),
                hull.triangles.size());
  }
  for (const glm::vec3& vertex : hull.vertices) validate_finite("each vertex of a hull", vertex);
  for (const glm::uvec3& triangle : hull.triangles) {
    validate_range("each index of a hull's triangles", max_component(triangle),
                   Interval::right_open(0, hull.vertices.size()));
  }
  const std::vector<std::uint32_t> boundary = find_boundary_vertices(hull.vertices.size(), hull.triangles);
  if (!boundary.empty())
    throw_error("a hull's triangles must form a closed surface, but vertex {} is on a boundary", boundary[0]);
}

}  // namespace

void validate_hulls(const HullModel& hulls) {
  validate_finite("HullModel::origin", hulls.origin);
  if (hulls.overshoot) validate_range("HullModel::overshoot", *hulls.overshoot, Interval::non_negative());
  std::size_t hull_index = 0;
  try {
    for (const HullModel::Group& group : hulls.groups) {
      for (const ConvexHull& hull : group.hulls) {
        validate_hull(hull);
        ++hull_index;
      }
    }
  } catch (const Error& error) {
    throw_error("hull {}: {}", hull_index, error.what());
  }
}

std::vector<ConvexHull> collect_model_hulls(const HullModel& hulls) {
  validate_hulls(hulls);
  if (hulls.robot) throw Error("HullModel::robot must be false for this overload; pass the Robot too");
  std::vector<ConvexHull> model_hulls;
  for (const HullModel::Group& group : hulls.groups) model_hulls.append_range(group.hulls);
  if (model_hulls.empty()) throw Error("HullModel::groups must contain at least one hull");
  return model_hulls;
}

std::vector<std::vector<ConvexHull>> collect_link_hulls(const Robot& robot, const HullModel& hulls) {
  validate_hulls(hulls);
  if (!hulls.robot) throw Error("HullModel::robot must be true for the hulls of a Robot");
  if (hulls.groups.empty()) throw Error("HullModel::groups must contain at least one hull");
  std::map<std::string, std::vector<ConvexHull>> unmatched_groups;
  for (const HullModel::Group& group : hulls.groups) unmatched_groups[group.name].append_range(group.hulls);
  std::vector<std::vector<ConvexHull>> link_hulls;
  for (const Robot::Link& link : robot.links) {
    link_hulls.emplace_back();
    if (link.empty()) continue;
    const auto group = unmatched_groups.extract(link.name);
    if (group.empty() || group.mapped().empty())
      throw_error("the link {} has geometry, but no hulls", quote_for_message(link.name));
    link_hulls.back() = std::move(group.mapped());
  }
  if (!unmatched_groups.empty()) throw_unknown_link(unmatched_groups.begin()->first);
  return link_hulls;
}

std::string get_model_name(const HullModel& hulls) {
  const std::string stem = std::filesystem::path(hulls.source).stem().string();
  return stem.empty() ? "model" : stem;
}

std::string format_components(const glm::dvec3& vector) {
  // Adding 0.0 converts -0.0 to 0.0.
  return format_text("{} {} {}", vector.x + 0.0, vector.y + 0.0, vector.z + 0.0);
}

std::string escape_xml(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    const auto code = static_cast<unsigned char>(character);
    if (code < ' ' || std::string_view(R"(<>&"')").contains(character)) {
      escaped += format_text("&#{};", code);
    } else {
      escaped += character;
    }
  }
  return escaped;
}

std::string format_obj_object(std::string_view name, const ConvexHull& hull, const glm::dmat4& transform,
                              std::size_t first_index) {
  // OBJ has no escapes. Whitespace ends a name, '#' starts a comment, and a backslash joins two lines.
  std::string token(name);
  std::ranges::replace_if(
      token, [](unsigned char code) { return code <= ' ' || code == '#' || code == '\\'; }, '_');
  std::string text = format_text("o {}\n", token);
  for (const glm::vec3& vertex : hull.vertices)
    text += format_text("v {}\n", format_components(transform_point(transform, vertex)));
  for (const glm::uvec3& triangle : hull.triangles) {
    text += format_text("f {} {} {}\n", first_index + triangle.x, first_index + triangle.y,
                        first_index + triangle.z);
  }
  return text;
}

}  // namespace orrery::detail::proxies
