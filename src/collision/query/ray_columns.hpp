// Batches of rays and hits with one array for each field, as NumPy stores them.
#pragma once

#include <orrery/collision/shape_queries.hpp>

#include <cstring>

namespace orrery::detail::collision {

/// A view of values that are `stride` bytes apart, and may be unaligned. A stride of 0 repeats one value.
template <class T>
struct StridedColumn {
  const void* data = nullptr;
  std::ptrdiff_t stride = 0;

  [[nodiscard]] const std::uint8_t* get_address(std::size_t index) const {
    return static_cast<const std::uint8_t*>(data) + static_cast<std::ptrdiff_t>(index) * stride;
  }
  T operator[](std::size_t index) const {
    T value;
    std::memcpy(&value, get_address(index), sizeof value);
    return value;
  }
  /// Returns the view that starts at index `first`.
  [[nodiscard]] StridedColumn subspan(std::size_t first) const { return {get_address(first), stride}; }
};

/// A view of `row_count` rays, with the interface of a span.
struct RayColumns {
  StridedColumn<glm::dvec3> origins;
  StridedColumn<glm::dvec3> directions;
  StridedColumn<double> max_t;
  std::size_t row_count = 0;

  [[nodiscard]] std::size_t size() const { return row_count; }
  DRay operator[](std::size_t index) const { return {origins[index], directions[index], max_t[index]}; }
  [[nodiscard]] RayColumns subspan(std::size_t first, std::size_t count) const {
    return {origins.subspan(first), directions.subspan(first), max_t.subspan(first), count};
  }
};

/// A view of the contiguous arrays that receive `row_count` hits. A miss has the fields of `miss`.
struct HitColumns {
  static constexpr Hit miss{std::numeric_limits<double>::infinity(),
                            glm::dvec3(std::numeric_limits<double>::quiet_NaN()),
                            glm::dvec3(std::numeric_limits<double>::quiet_NaN()), ~0U};

  double* t = nullptr;
  glm::dvec3* point = nullptr;
  glm::dvec3* normal = nullptr;
  std::uint32_t* piece = nullptr;
  bool* is_hit = nullptr;
  std::size_t row_count = 0;

  [[nodiscard]] std::size_t size() const { return row_count; }
  [[nodiscard]] HitColumns subspan(std::size_t first, std::size_t count) const {
    return {t + first, point + first, normal + first, piece + first, is_hit + first, count};
  }
  void store_hit(std::size_t index, const std::optional<Hit>& hit) const {
    const Hit& fields = hit ? *hit : miss;
    t[index] = fields.t;
    point[index] = fields.point;
    normal[index] = fields.normal;
    piece[index] = fields.piece;
    is_hit[index] = hit.has_value();
  }
};

/// `raycast_batch`, for rays and hits that are read and written in place.
void raycast_columns(const Shape& shape, const Transform& transform, const RayColumns& rays,
                     const HitColumns& hits);

/// `intersects_batch`, for rays that are read in place.
void intersect_columns(const Shape& shape, const Transform& transform, const RayColumns& rays,
                       std::span<bool> results);

}  // namespace orrery::detail::collision
