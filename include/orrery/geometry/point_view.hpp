#pragma once

#include <orrery/core/error.hpp>

#include <glm/vec3.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <span>
#include <type_traits>

namespace orrery {

namespace detail {

/// Throws the Error for a `stride` that is less than `point_size`. Both are in bytes.
[[noreturn]] void throw_invalid_stride(std::size_t stride, std::size_t point_size);

}  // namespace detail

/// A type P that stores three consecutive coordinates of type T: `T[3]`, `std::array<T, 3>`, or any struct
/// with members x, y and z.
template <class P, class T>
concept PointOf = std::same_as<P, T[3]> ||  // NOLINT(*-avoid-c-arrays): users' vertex structs contain them
                  std::same_as<P, std::array<T, 3>> || requires(P point) {
                    { point.x } -> std::same_as<T&>;
                    { point.y } -> std::same_as<T&>;
                    { point.z } -> std::same_as<T&>;
                  };

/// A non-owning view of 3D points, like a `std::span` with a stride and an optional index list.
/// The vertices and indices must outlive it.
template <std::floating_point T>
class BasicPointView {
 public:
  /// The type of one point: `glm::vec3` or `glm::dvec3`.
  using Point = glm::vec<3, T, glm::packed_highp>;

  /// Creates an empty view.
  BasicPointView() = default;

  /// Views a contiguous range of `points`, such as a `std::vector<glm::vec3>`.
  /// Throws Error if the members x, y and z of a point are not consecutive and in that order.
  template <std::ranges::contiguous_range Range>
    requires PointOf<std::ranges::range_value_t<Range>, T>
  BasicPointView(const Range& points)
      : BasicPointView(std::ranges::empty(points) ? nullptr : get_x_address(*std::ranges::data(points)),
                       std::ranges::size(points), sizeof(std::ranges::range_value_t<Range>)) {}

  /// Views the member `position` of each of `vertices`, as in `{vertices, &Vertex::position}`.
  /// Throws Error if the members x, y and z of a position are not consecutive and in that order.
  template <std::ranges::contiguous_range Range, PointOf<T> P, class Vertex>
  BasicPointView(const Range& vertices, P Vertex::* position)
      : BasicPointView(
            std::ranges::empty(vertices) ? nullptr : get_x_address(std::ranges::data(vertices)->*position),
            std::ranges::size(vertices), sizeof(std::ranges::range_value_t<Range>)) {}

  /// Views a raw vertex buffer of `count` points that are `stride` bytes apart. `first_x` points to the x
  /// coordinate of the first, and may have any alignment. Throws Error if `stride` is less than
  /// `sizeof(Point)`.
  BasicPointView(const T* first_x, std::size_t count, std::size_t stride = sizeof(Point))
      : data_(reinterpret_cast<const std::byte*>(first_x)), stride_(stride), size_(count) {
    if (stride < sizeof(Point)) detail::throw_invalid_stride(stride, sizeof(Point));
  }

  /// Returns a view whose point i is point `indices[i]` of this view. The 32-bit `indices` may repeat, and
  /// are read once to validate them. Throws Error if an index is not below `size()`, or if this view is
  /// already indexed.
  [[nodiscard]] BasicPointView indexed(std::span<const std::uint32_t> indices) const;

  /// Returns a view whose point i is point `indices[i]` of this view. The 16-bit `indices` may repeat, and
  /// are read once to validate them. Throws Error if an index is not below `size()`, or if this view is
  /// already indexed.
  [[nodiscard]] BasicPointView indexed(std::span<const std::uint16_t> indices) const;

  /// Returns the number of points, which for an indexed view is the number of indices.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Returns whether there are no points.
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// Returns the index of point `i` in the underlying vertex array, which is `i` unless the view is indexed.
  /// `i` must be less than `size()`, and is not checked.
  [[nodiscard]] std::size_t vertex_index(std::size_t i) const {
    if (indices32_ != nullptr) return indices32_[i];
    return indices16_ != nullptr ? indices16_[i] : i;
  }

  /// Returns a copy of point `i`. `i` must be less than `size()`, and is not checked.
  [[nodiscard]] Point operator[](std::size_t i) const {
    Point point;
    std::memcpy(&point.x, data_ + vertex_index(i) * stride_, sizeof point);
    return point;
  }

  /// Returns the coordinates as one array x, y, z, x, y, z, ..., or null unless the points are tightly
  /// packed, aligned for T, and not indexed.
  [[nodiscard]] const T* packed() const {
    const bool aligned = reinterpret_cast<std::uintptr_t>(data_) % alignof(T) == 0;
    return aligned && stride_ == sizeof(Point) && !is_indexed() ? reinterpret_cast<const T*>(data_) : nullptr;
  }

 private:
  template <class P>
  static const T* get_x_address(const P& point) {
    if constexpr (requires { point.x; }) {
      if (&point.y != &point.x + 1 || &point.z != &point.y + 1) {
        throw Error("the members x, y and z of a point must be consecutive in memory, in that order");
      }
      return &point.x;
    } else {
      return std::data(point);
    }
  }

  [[nodiscard]] bool is_indexed() const { return indices32_ != nullptr || indices16_ != nullptr; }

  /// Validates `indices`, and returns a copy of this view that stores them in `indices_member`.
  template <class Index>
  [[nodiscard]] BasicPointView with_indices(std::span<const Index> indices,
                                            const Index* BasicPointView::* indices_member) const;

  const std::byte* data_ = nullptr;
  std::size_t stride_ = sizeof(Point);
  std::size_t size_ = 0;
  const std::uint32_t* indices32_ = nullptr;
  const std::uint16_t* indices16_ = nullptr;
};

/// A view of single-precision points.
using PointView = BasicPointView<float>;
/// A view of double-precision points.
using DPointView = BasicPointView<double>;

}  // namespace orrery
