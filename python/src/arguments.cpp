#include "arguments.hpp"

#include "core/format.hpp"
#include "geometry/transform_matrix.hpp"

namespace orrery::python {

Transform to_transform(const char* name, const TransformLike& argument) {
  if (nb::isinstance<Transform>(argument)) return nb::cast<Transform>(argument);
  std::array<double, 7> pose{0, 0, 0, 0, 0, 0, 1};
  if (!try_read_sequence(argument, std::span(pose).first(3)) && !try_read_sequence(argument, pose)) {
    const Array array = Array::from_contiguous(name, argument, Dtype::float64);
    if (array.has_shape({4, 4}))
      return detail::from_similarity_matrix(name, glm::transpose(*array.data<glm::dmat4>()));
    if (!array.has_shape({3}) && !array.has_shape({7}))
      array.throw_invalid_shape(name, "(3,), (7,) or (4, 4)");
    std::copy_n(array.data<double>(), array.row_count(), pose.begin());
  }
  return to_transform(pose);
}

DRay to_ray(const ArrayLike& origin, const ArrayLike& direction, double max_t) {
  return {to_vector("origin", origin), to_vector("direction", direction), max_t};
}

nb::object find_enumerator(const char* name, nb::handle type, const std::string& member_name) {
  const nb::object members = type.attr("__members__");
  nb::object member = members.attr("get")(member_name);
  if (member.is_none())
    detail::throw_error("{} must be one of {}, got {:?}", name, nb::repr(nb::list(members)).c_str(),
                        member_name);
  return member;
}

std::size_t to_link_index(const Robot& robot, const LinkId& link) {
  const auto* link_name = std::get_if<std::string>(&link);
  return link_name != nullptr ? find_link(robot, *link_name) : std::get<std::size_t>(link);
}

LinkPair to_link_pair(const Robot& robot, const LinkId& first, const LinkId& second) {
  return {to_link_index(robot, first), to_link_index(robot, second)};
}

std::vector<LinkPair> to_link_pairs(const Robot& robot, const LinkIdPairs& pairs) {
  std::vector<LinkPair> link_pairs;
  for (const auto& [first, second] : pairs) link_pairs.push_back(to_link_pair(robot, first, second));
  return link_pairs;
}

PointArray::PointArray(const char* name, nb::handle argument, bool can_broadcast)
    : array_(Array::from_reals(name, argument)),
      data_(array_.data<std::byte>()),
      is_float32_(array_.is_float32()) {
  if (!can_broadcast || !(array_.has_shape({3}) || array_.has_shape({1, 3}))) {
    // An empty list has the shape (0,).
    if (!array_.has_shape({any_size, 3}) && !array_.has_shape({0}))
      array_.throw_invalid_shape(name, can_broadcast ? "(n, 3) or (3,)" : "(n, 3)");
    size_ = array_.row_count();
    row_stride_ = array_.strides()[0];
  }
  column_stride_ = array_.strides().back();
}

}  // namespace orrery::python
