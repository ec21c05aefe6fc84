#include "proxies/formats/urdf_splice.hpp"

#include "core/format.hpp"
#include "io/text_scanner.hpp"
#include "proxies/formats/hull_formats.hpp"
#include "robot/package_resolver.hpp"

namespace orrery::detail::proxies {
namespace {

/// Returns the line break and indentation that precede `offset` in `text`, or an empty view if `offset` is
/// not at the first token of a line.
std::string_view find_line_prefix(std::string_view text, std::size_t offset) {
  const std::string_view preceding_text = text.substr(0, offset);
  std::size_t start = preceding_text.find_last_not_of(" \t");
  if (start == std::string_view::npos || preceding_text[start] != '\n') return "";
  if (start > 0 && preceding_text[start - 1] == '\r') --start;
  return preceding_text.substr(start);
}

/// Returns `line_prefix` indented by one more level: a tab if it ends with one, and otherwise two spaces.
std::string indent_line_prefix(const std::string& line_prefix) {
  return line_prefix + (line_prefix.ends_with('\t') ? "\t" : "  ");
}

/// Returns the path from the directory of `output_file` to that of `input_file`, with a trailing slash. It is
/// empty if they are the same, or if either is unknown.
std::string make_path_prefix(const std::filesystem::path& input_file,
                             const std::filesystem::path& output_file) {
  namespace fs = std::filesystem;
  if (input_file.empty() || output_file.empty()) return "";
  std::error_code ignored_error;
  const fs::path path = fs::relative(fs::absolute(input_file).lexically_normal().parent_path(),
                                     fs::absolute(output_file).parent_path(), ignored_error);
  return path.empty() || path == "." ? "" : path.generic_string() + "/";
}

}  // namespace

std::string format_urdf_elements(const std::vector<UrdfElement>& elements, const std::string& line_prefix) {
  const std::string child_prefix = indent_line_prefix(line_prefix);
  std::string text;
  for (const auto& [tag, children] : elements) {
    text += format_text("{}<{}>", line_prefix, tag);
    for (const std::string& child : children) text.append(child_prefix).append(child);
    text += format_text("{}</{}>", line_prefix, tag);
  }
  return text;
}

std::string format_origin_element(const glm::dvec3& position) {
  return format_text(R"(<origin xyz="{}" rpy="0 0 0"/>)", format_components(position));
}

UrdfElement make_inertial_element(const Inertial& inertial) {
  const glm::dmat3& inertia = inertial.inertia;
  return {"inertial",
          {format_origin_element(inertial.center), format_text(R"(<mass value="{}"/>)", inertial.mass),
           format_text(R"(<inertia ixx="{}" ixy="{}" ixz="{}" iyy="{}" iyz="{}" izz="{}"/>)", inertia[0][0],
                       inertia[0][1], inertia[0][2], inertia[1][1], inertia[1][2], inertia[2][2])}};
}

void throw_unknown_link(const std::string& name) {
  throw_error("the robot has no link with geometry named {}", quote_for_message(name));
}

void validate_matches_urdf(const Robot& robot) {
  if (robot.locked_joint_names.empty()) return;
  throw_error(
      "robot must not be a result of lock_joints, because the joint {} still moves in its URDF; cover the "
      "original robot with the option locked_joints",
      quote_for_message(robot.locked_joint_names.front()));
}

std::string replace_collision_elements(const Robot& robot, UrdfElementMap replacements,
                                       const std::filesystem::path& output_file) {
  validate_matches_urdf(robot);
  const std::string_view source = robot.urdf;
  std::string output;
  std::size_t source_offset = 0;
  const std::string path_prefix = escape_xml(make_path_prefix(robot.file, output_file));
  const std::vector<std::size_t> path_offsets =
      path_prefix.empty() ? std::vector<std::size_t>() : detail::robot::find_relative_paths(robot);
  // Copies the source up to `end_offset`, with `path_prefix` before each relative path.
  const auto copy_until = [&](std::size_t end_offset) {
    for (auto path = std::ranges::lower_bound(path_offsets, source_offset);
         path != path_offsets.end() && *path < end_offset; ++path) {
      output.append(source.substr(source_offset, *path - source_offset)).append(path_prefix);
      source_offset = *path;
    }
    output += source.substr(source_offset, end_offset - source_offset);
    source_offset = end_offset;
  };
  // Copies the source up to the line prefix of the tag at `tag_offset`, and returns that prefix.
  const auto copy_until_tag = [&](std::size_t tag_offset) {
    const std::string_view line_prefix = find_line_prefix(source, tag_offset);
    copy_until(tag_offset - line_prefix.size());
    return std::string(line_prefix);
  };
  for (const Robot::Link& link : robot.links) {
    if (link.empty()) continue;
    const auto elements = replacements.extract(link.name);
    if (elements.empty()) continue;
    // The new collision elements replace the first old one, and the other old ones are removed. All else goes
    // before the closing tag.
    std::vector<UrdfElement> collisions;
    std::vector<UrdfElement> appended;
    for (const UrdfElement& element : elements.mapped())
      (element.tag == "collision" && !link.collision_text.empty() ? collisions : appended).push_back(element);
    for (const auto& [begin, end] : link.collision_text) {
      const std::string line_prefix = copy_until_tag(begin);
      if (begin == link.collision_text[0].first) output += format_urdf_elements(collisions, line_prefix);
      source_offset = end;
    }
    if (appended.empty()) continue;
    const std::string line_prefix = copy_until_tag(link.closing_tag);
    output += format_urdf_elements(appended, indent_line_prefix(line_prefix));
  }
  if (!replacements.empty()) throw_unknown_link(replacements.begin()->first);
  copy_until(source.size());
  return output;
}

}  // namespace orrery::detail::proxies
