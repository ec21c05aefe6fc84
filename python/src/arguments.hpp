// Conversions of arguments. Each takes the parameter's name, for its error messages.
#pragma once

#include <orrery/geometry.hpp>
#include <orrery/robot/robot.hpp>

#include "casters.hpp"

namespace orrery::python {

/// A Transform, a position (3,), a position and a quaternion (7,), a matrix (4, 4), or None for the identity.
class TransformLike : public nb::object {
  NB_OBJECT_DEFAULT(TransformLike, object, "orrery._core.Transform | numpy.typing.ArrayLike",
                    accept_any_object)
};
using OptionalTransform = std::optional<TransformLike>;

/// A member of the enumeration `Enum`, or its name.
template <class Enum>
using Choice = std::variant<Enum, std::string>;

/// The index of a link in `Robot::links`, or its name.
using LinkId = std::variant<std::size_t, std::string>;
using LinkIdPairs = std::vector<std::pair<LinkId, LinkId>>;

/// Converts a vector, or a quaternion in the order x, y, z, w.
template <Row Vector = glm::dvec3>
Vector to_vector(const char* name, nb::handle argument) {
  std::array<double, RowLayout<Vector>::size> numbers;
  read_numbers(name, argument, numbers);
  return std::bit_cast<Vector>(numbers);
}

template <Row Vector = glm::dvec3>
std::optional<Vector> to_vector(const char* name, const std::optional<ArrayLike>& argument) {
  return argument.transform(
      [&](const ArrayLike& value) { return to_vector<Vector>(name, nb::handle(value)); });
}

/// Converts a position and a quaternion x, y, z, w.
inline Transform to_transform(const std::array<double, 7>& pose) {
  return {{pose[0], pose[1], pose[2]}, {pose[6], pose[3], pose[4], pose[5]}};
}
Transform to_transform(const char* name, const TransformLike& argument);
inline Transform to_transform(const char* name, const OptionalTransform& argument) {
  return argument ? to_transform(name, *argument) : Transform();
}

/// Returns an array of positions and quaternions with the shape (`dimensions`..., 7). Its rows have the
/// layout of Transform, whose scale is hidden, so a function that returns transforms can write to its data.
NDArray<double> allocate_poses(std::integral auto... dimensions) {
  static_assert(sizeof(Transform) == 8 * sizeof(double) && offsetof(Transform, scale) == 7 * sizeof(double));
  const auto storage = NDArray<double>::allocate(dimensions..., 8);
  const std::array<std::ptrdiff_t, sizeof...(dimensions) + 1> shape{
      static_cast<std::ptrdiff_t>(dimensions)..., 7};
  return NDArray<double>::make_view(storage.template data<double>(), shape, storage.strides(), storage);
}

DRay to_ray(const ArrayLike& origin, const ArrayLike& direction, double max_t);

/// Returns the member of the Python enumeration `type` that is called `member_name`.
nb::object find_enumerator(const char* name, nb::handle type, const std::string& member_name);

template <class Enum>
Enum to_enum(const char* name, const Choice<Enum>& choice) {
  if (const Enum* value = std::get_if<Enum>(&choice)) return *value;
  return nb::cast<Enum>(find_enumerator(name, nb::cast(Enum{}).type(), std::get<std::string>(choice)));
}

std::size_t to_link_index(const Robot& robot, const LinkId& link);
LinkPair to_link_pair(const Robot& robot, const LinkId& first, const LinkId& second);
std::vector<LinkPair> to_link_pairs(const Robot& robot, const LinkIdPairs& pairs);

/// An (n, 3) array of float32 or float64, with any strides, that is read in place.
class PointArray {
 public:
  /// With `can_broadcast`, `argument` may also be one point, which is then every row.
  PointArray(const char* name, nb::handle argument, bool can_broadcast = false);

  /// Returns n, or nothing for a point that is broadcast.
  [[nodiscard]] std::optional<std::size_t> size() const { return size_; }

  /// Returns row `index`. It does not need the GIL.
  glm::dvec3 operator[](std::size_t index) const {
    const std::byte* const row = get_row(index);
    return is_float32_ ? load_point<float>(row) : load_point<double>(row);
  }

  /// Whether each row is three adjacent doubles, which may be unaligned.
  [[nodiscard]] bool has_double_rows() const { return !is_float32_ && column_stride_ == sizeof(double); }
  /// Returns the address of row `index`.
  [[nodiscard]] const std::byte* get_row(std::size_t index) const {
    return data_ + static_cast<std::ptrdiff_t>(index) * row_stride_;
  }
  [[nodiscard]] std::ptrdiff_t row_stride() const { return row_stride_; }

 private:
  template <class T>
  [[nodiscard]] glm::dvec3 load_point(const std::byte* row) const {
    const auto load_coordinate = [&](int column) {
      T value;
      std::memcpy(&value, row + column * column_stride_, sizeof value);
      return value;
    };
    return {load_coordinate(0), load_coordinate(1), load_coordinate(2)};
  }

  Array array_;
  const std::byte* data_;
  std::ptrdiff_t row_stride_ = 0;
  std::ptrdiff_t column_stride_ = 0;
  bool is_float32_;
  std::optional<std::size_t> size_;
};

}  // namespace orrery::python
