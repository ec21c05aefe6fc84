#pragma once

#include "geometry/numeric.hpp"

#include <array>
#include <span>
#include <vector>

namespace orrery::detail::collision {

/// The half-space `dot(normal, x) <= offset`.
struct HalfSpace {
  glm::dvec3 normal;
  double offset;

  /// Returns how far `point` is outside, in multiples of the length of `normal`.
  [[nodiscard]] double get_excess(const glm::dvec3& point) const { return glm::dot(normal, point) - offset; }
};

/// A set of affine functions whose maximum is found with SIMD. For a set of points, that is the support
/// function of their convex hull. For a set of half-spaces, it is the most violated one.
class SupportSet {
 public:
  struct Maximum {
    double value;
    std::uint32_t index;
  };

  static constexpr std::size_t block_size = 8;
  /// The coefficients of `block_size` functions, indexed by `[axis][lane]`. Axis 3 is the constant term.
  struct alignas(64) Block : std::array<std::array<double, block_size>, 4> {};

  SupportSet() = default;
  explicit SupportSet(std::span<const glm::dvec3> points) {
    blocks_.reserve(points.size() / block_size + 1);
    for (const glm::dvec3& point : points) add_point(point);
  }

  /// Adds the function `half_space.get_excess`.
  void add(const HalfSpace& half_space) {
    if (size_ % block_size == 0) blocks_.emplace_back()[3].fill(-infinity<double>);
    for (int axis = 0; axis < 3; ++axis) blocks_.back()[axis][size_ % block_size] = half_space.normal[axis];
    blocks_.back()[3][size_++ % block_size] = -half_space.offset;
  }

  /// Adds the function `dot(point, x)`.
  void add_point(const glm::dvec3& point) { add({point, 0}); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t memory_bytes() const { return blocks_.capacity() * sizeof(Block); }

  /// Returns the function at `index`.
  [[nodiscard]] HalfSpace operator[](std::size_t index) const {
    const Block& block = blocks_[index / block_size];
    const std::size_t lane = index % block_size;
    return {{block[0][lane], block[1][lane], block[2][lane]}, -block[3][lane]};
  }

  /// Returns the function that is largest at `argument`, or the value -infinity if the set is empty.
  [[nodiscard]] Maximum find_max(const glm::dvec3& argument) const;
  /// Returns the largest value of any function at any of `arguments`, or 0 if that is negative.
  [[nodiscard]] double find_max_value(std::span<const glm::dvec3> arguments) const {
    double max_value = 0;
    for (const glm::dvec3& argument : arguments) max_value = std::max(max_value, find_max(argument).value);
    return max_value;
  }

  // For a set of points.
  [[nodiscard]] glm::dvec3 get_point(std::size_t index) const { return (*this)[index].normal; }
  [[nodiscard]] glm::dvec3 find_support_point(const glm::dvec3& direction) const {
    return get_point(find_max(direction).index);
  }
  [[nodiscard]] HalfSpace find_support_plane(const glm::dvec3& normal) const {
    return {normal, find_max(normal).value};
  }

 private:
  std::vector<Block> blocks_;
  std::size_t size_ = 0;
};

}  // namespace orrery::detail::collision
