#pragma once

#include <orrery/collision/shape.hpp>

#include <array>
#include <cmath>
#include <string_view>
#include <vector>

namespace orrery::fuzz {

/// Decodes a fuzzer's input bytes into numbers and geometry. After the last byte, it reads zeros.
///
/// Most numbers are small integers, which makes coincident, collinear and coplanar points common. Some are
/// perturbed by as little as a float rounding error, and a few are extreme: tiny, huge, infinite or NaN.
class InputDecoder {
 public:
  explicit InputDecoder(std::string_view input) : input_(input) {}

  [[nodiscard]] bool has_remaining_bytes() const { return offset_ < input_.size(); }

  /// Whether an extreme number has been read, in which case results can have large rounding errors.
  [[nodiscard]] bool has_extreme_values() const { return has_extreme_values_; }

  unsigned read_byte() { return has_remaining_bytes() ? static_cast<unsigned char>(input_[offset_++]) : 0; }

  /// Consumes one byte and returns an index in [0, `count`).
  unsigned read_index(std::size_t count) { return read_byte() % count; }

  /// A number whose first byte is at least this value is extreme.
  static constexpr unsigned first_extreme_selector = 248;

  double read_number() {
    constexpr unsigned first_fraction_selector = 180;
    constexpr unsigned first_perturbation_selector = 225;
    constexpr std::size_t float_precision_bits = 24;
    static constexpr std::array extreme_values{1e-320, 1e-160, 1e-44, 1e-20, 1e-9,  6.4e6,    1e12,
                                               1e19,   3e38,   1e78,  1e160, 1e308, HUGE_VAL, double{NAN}};
    const unsigned selector = read_byte();
    const double integer = (selector + 4) % 9 - 4.0;  // In [-4, 4], and 0 for a zero byte.
    if (selector < first_fraction_selector) return integer;
    if (selector < first_perturbation_selector) return integer + read_byte() / 255.0;
    if (selector < first_extreme_selector)
      return integer + std::ldexp(1.0, -static_cast<int>(read_index(float_precision_bits)));
    has_extreme_values_ = true;
    return (selector % 2 == 0 ? 1 : -1) * extreme_values[read_index(extreme_values.size())];
  }

  /// Returns the absolute value of a number.
  double read_length() { return std::abs(read_number()); }

  glm::dvec3 read_vec3() { return {read_number(), read_number(), read_number()}; }

  DSphere read_sphere() { return {read_vec3(), read_length()}; }

  /// Returns the identity for half of all inputs, and otherwise a quaternion that is not normalised.
  glm::dquat read_rotation() {
    return read_index(2) == 0 ? glm::dquat(1, 0, 0, 0) : glm::dquat{read_number(), read_vec3()};
  }

  /// Returns a transform whose scale is 1 for three quarters of all inputs.
  Transform read_transform() {
    return {.position = read_vec3(),
            .rotation = read_rotation(),
            .scale = read_index(4) == 3 ? read_length() : 1};
  }

  /// Returns from 1 to `max_count` points.
  template <class Scalar>
  std::vector<glm::vec<3, Scalar>> read_points(std::size_t max_count) {
    std::vector<glm::vec<3, Scalar>> points(1 + read_index(max_count));
    for (glm::vec<3, Scalar>& point : points) point = read_vec3();
    return points;
  }

  /// Returns three vertices per triangle: a tetrahedron or one face of it, followed by up to seven arbitrary
  /// triangles. All vertices come from one set of at most eight points.
  std::vector<glm::vec3> read_triangle_soup() {
    constexpr std::array<std::size_t, 12> tetrahedron_indices{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    const std::vector<glm::vec3> points = read_points<float>(8);
    std::vector<glm::vec3> vertices;
    vertices.reserve(tetrahedron_indices.size());
    for (const std::size_t index : tetrahedron_indices) vertices.push_back(points[index % points.size()]);
    if (read_index(2) == 1) vertices.resize(3);
    const unsigned extra_vertex_count = 3 * read_index(8);
    for (unsigned i = 0; i < extra_vertex_count; ++i) vertices.push_back(points[read_index(points.size())]);
    return vertices;
  }

  /// Returns a shape of any type. Throws Error if the decoded parameters are invalid.
  Shape read_shape() {
    constexpr std::size_t shape_type_count = 7;
    constexpr std::size_t interior_mode_count = 3;
    switch (read_index(shape_type_count)) {
      case 0: return Shape::sphere(read_sphere());
      case 1: return Shape::box(glm::abs(read_vec3()));
      case 2: return Shape::hull(read_points<float>(10));
      case 3: return Shape::spheres(std::vector{read_sphere(), read_sphere(), read_sphere()});
      case 4: {
        const DSphere end_cap = read_sphere();
        return Shape::capsule(end_cap.center, read_vec3(), end_cap.radius);
      }
      case 6: {
        const double radius = read_length();
        return Shape::cylinder(radius, read_length());
      }
      default: {
        const std::vector<glm::vec3> vertices = read_triangle_soup();
        return Shape::mesh(TriangleView(vertices), static_cast<Interior>(read_index(interior_mode_count)));
      }
    }
  }

 private:
  std::string_view input_;
  std::size_t offset_ = 0;
  bool has_extreme_values_ = false;
};

}  // namespace orrery::fuzz
