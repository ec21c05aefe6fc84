#include "robot/urdf_document.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <algorithm>
#include <vector>

namespace orrery::detail::robot {

UrdfDocument::UrdfDocument(std::string text, const char* format) : text_(std::move(text)) {
  parse_as_utf8();
  const Element xacro_element = document_.find_node(
      [](const Element& node) { return std::string_view(node.name()).starts_with("xacro:"); });
  if (!xacro_element.empty()) throw_unexpanded_xacro(xacro_element);
  if (robot_element().empty()) throw_error("not {}: there is no <robot> element", format);
}

void UrdfDocument::parse_as_utf8() {
  if (text_.contains('\0') || has_utf16_bom(text_))
    throw Error("the file is not UTF-8 text; convert it to UTF-8");
  const auto parse_text = [&](pugi::xml_encoding encoding) {
    return document_.load_buffer(text_.data(), text_.size(), pugi::parse_full, encoding);
  };
  pugi::xml_parse_result result = parse_text(pugi::encoding_auto);
  const bool is_latin1 = result.encoding == pugi::encoding_latin1;
  const std::string_view declared_encoding = document_.first_child().attribute("encoding").value();
  const bool declares_utf16 =
      text_.starts_with("<?xml") && equals_ignoring_case(declared_encoding.substr(0, 6), "utf-16");
  if (is_latin1 || declares_utf16) {
    text_.erase(0, text_.find('>') + 1);
    if (is_latin1) {
      const std::vector<unsigned char> bytes(text_.begin(), text_.end());
      text_ = pugi::as_utf8(std::wstring(bytes.begin(), bytes.end()));
    }
    result = parse_text(pugi::encoding_utf8);
  }
  if (!result) throw_at_offset(result.offset, format_text("not valid XML: {}", result.description()));
}

void UrdfDocument::throw_at_offset(std::ptrdiff_t offset, const std::string& message) const {
  throw_error("line {}: {}", 1 + std::ranges::count(text_.substr(0, offset), '\n'), message);
}

void UrdfDocument::throw_at_element(const Element& element, const std::string& message) const {
  throw_at_offset(element.offset_debug(), message);
}

void UrdfDocument::throw_unexpanded_xacro(const Element& element) const {
  throw_at_element(element, "the file is unexpanded xacro; expand it with: xacro FILE -o robot.urdf");
}

void UrdfDocument::throw_invalid_attribute(const Element& element, const char* attribute,
                                           std::string_view requirement) const {
  throw_at_element(element, format_text("{} must be {}, got {}", attribute, requirement,
                                        quote_for_message(element.attribute(attribute).value())));
}

std::string UrdfDocument::read_string(const Element& element, const char* attribute) const {
  std::string value = element.attribute(attribute).value();
  if (value.empty())
    throw_at_element(element, format_text("<{}> requires the attribute \"{}\"", element.name(), attribute));
  if (value.contains("${") || value.contains("$(")) throw_unexpanded_xacro(element);
  return value;
}

glm::dquat UrdfDocument::read_rotation(const Element& origin) const {
  // GLM's Euler angles rotate about the fixed x, y and z axes in that order, as roll, pitch and yaw do.
  if (origin.attribute("quat_xyzw").empty()) return {read_numbers<3>(origin, "rpy", 0)};
  // Before URDF 1.1 the attribute is ambiguous: urdfdom ignores it, and other readers apply it.
  if (!(parse_number_or_nan(robot_element().attribute("version").value()) >= 1.1))
    throw_at_element(origin, "quat_xyzw requires <robot version=\"1.1\">");
  if (!origin.attribute("rpy").empty())
    throw_at_element(origin, "<origin> may have rpy or quat_xyzw, not both");
  const glm::dvec4 xyzw = read_numbers<4>(origin, "quat_xyzw");
  if (!std::isnormal(glm::dot(xyzw, xyzw))) throw_invalid_attribute(origin, "quat_xyzw", "a unit quaternion");
  return glm::normalize(glm::dquat(xyzw.w, xyzw.x, xyzw.y, xyzw.z));
}

glm::dmat4 UrdfDocument::read_origin(const Element& parent) const {
  const Element origin = parent.child("origin");
  return glm::translate(glm::dmat4(1), read_numbers<3>(origin, "xyz", 0)) *
         glm::mat4_cast(read_rotation(origin));
}

Element UrdfDocument::find_shape(const Element& element) const {
  const Element shape = element.child("geometry").find_child([](const Element& node) {
    return node.type() == pugi::node_element;
  });
  if (shape.empty())
    throw_at_element(element, format_text("<{}> requires a <geometry> with a shape", element.name()));
  return shape;
}

}  // namespace orrery::detail::robot
