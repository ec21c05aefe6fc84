// The XML of a URDF or an SRDF, and the parsing of its attributes with the semantics of urdfdom.
#pragma once

#include "core/validate.hpp"
#include "io/text_scanner.hpp"

#include <glm/gtc/quaternion.hpp>
#include <pugixml.hpp>

#include <array>
#include <optional>
#include <string>
#include <tuple>

namespace orrery::detail::robot {

using Element = pugi::xml_node;

/// A parsed URDF. Every method that throws Error for an element starts the message with its line number.
class UrdfDocument {
 public:
  /// Parses `text`. Throws Error if it is not valid XML, is unexpanded xacro, or has no `<robot>` element.
  /// `format` describes the expected format in the last message.
  explicit UrdfDocument(std::string text, const char* format = "a URDF");

  /// The text in UTF-8, which the elements' byte offsets refer to.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] Element robot_element() const { return document_.child("robot"); }

  [[noreturn]] void throw_at_element(const Element& element, const std::string& message) const;
  /// Throws Error with the message "<attribute> must be <requirement>, got <value>".
  [[noreturn]] void throw_invalid_attribute(const Element& element, const char* attribute,
                                            std::string_view requirement) const;

  /// Returns the value of `attribute`. Throws Error if it is missing, is empty or has a xacro substitution.
  [[nodiscard]] std::string read_string(const Element& element, const char* attribute) const;

  /// Parses the required `attribute` as exactly N finite numbers.
  template <int N>
  [[nodiscard]] std::array<double, N> read_number_array(const Element& element, const char* attribute) const {
    const std::string value_text = read_string(element, attribute);
    try {
      std::array<double, N> values{};
      TextScanner scanner(value_text);
      for (double& value : values) value = scanner.read_number();
      if (!scanner.seek_token()) return values;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the error below is more specific
    }
    throw_invalid_attribute(
        element, attribute,
        N == 1 ? "a finite number" : format_text("{} finite numbers separated by spaces", N));
  }

  /// Parses `attribute` as exactly N finite numbers. If it is missing, every component is `default_value`;
  /// without a default, the attribute is required.
  template <int N>
  [[nodiscard]] glm::vec<N, double> read_numbers(const Element& element, const char* attribute,
                                                 std::optional<double> default_value = {}) const {
    if (default_value && element.attribute(attribute).empty()) return glm::vec<N, double>(*default_value);
    return std::make_from_tuple<glm::vec<N, double>>(read_number_array<N>(element, attribute));
  }

  /// Parses the required `attribute` as N lengths in [0, 1e30] m.
  template <int N>
  [[nodiscard]] glm::vec<N, double> read_dimensions(const Element& element, const char* attribute) const {
    constexpr Interval range = Interval::closed(0, 1e30);
    const glm::vec<N, double> values = read_numbers<N>(element, attribute);
    for (int i = 0; i < N; ++i) {
      if (!range.contains(values[i])) throw_invalid_attribute(element, attribute, describe_range(range, "m"));
    }
    return values;
  }

  /// Returns the transform in the `<origin>` child of `parent`, or the identity if there is none.
  [[nodiscard]] glm::dmat4 read_origin(const Element& parent) const;

  /// Returns the shape in the `<geometry>` of the `<collision>` or `<visual>` `element`. Throws Error if
  /// there is none.
  [[nodiscard]] Element find_shape(const Element& element) const;

 private:
  /// Parses `text_` into `document_`. pugixml's offsets count UTF-8 bytes, so Latin-1 text is converted
  /// first. An XML declaration of Latin-1 or UTF-16 would be false after conversion, and is removed.
  void parse_as_utf8();

  /// Throws Error with `message` and the line number of the byte at `offset`.
  [[noreturn]] void throw_at_offset(std::ptrdiff_t offset, const std::string& message) const;
  [[noreturn]] void throw_unexpanded_xacro(const Element& element) const;

  /// Returns the rotation of the `<origin>` element `origin`, from its `rpy` or `quat_xyzw` attribute.
  [[nodiscard]] glm::dquat read_rotation(const Element& origin) const;

  std::string text_;
  pugi::xml_document document_;
};

}  // namespace orrery::detail::robot
