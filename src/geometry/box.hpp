#pragma once

#include "geometry/numeric.hpp"

namespace orrery::detail {

/// An axis-aligned box in double precision, empty by default.
struct Box {
  glm::dvec3 min{infinity<double>};
  glm::dvec3 max{-infinity<double>};

  void extend(const glm::dvec3& point) {
    min = glm::min(min, point);
    max = glm::max(max, point);
  }
  void extend(const Box& other) {
    min = glm::min(min, other.min);
    max = glm::max(max, other.max);
  }
  [[nodiscard]] glm::dvec3 get_center() const { return (min + max) / 2.0; }
  [[nodiscard]] double get_diagonal() const { return glm::distance(min, max); }
  [[nodiscard]] double get_squared_distance(const glm::dvec3& point) const {
    return length2(point - glm::clamp(point, min, max));
  }
  /// Returns the bounding box of this box after `rotation` and then `translation`.
  [[nodiscard]] Box transformed(const glm::dmat3& rotation, const glm::dvec3& translation) const {
    const glm::dvec3 center = rotation * get_center() + translation;
    const glm::dvec3 half_extents =
        glm::dmat3(glm::abs(rotation[0]), glm::abs(rotation[1]), glm::abs(rotation[2])) * (max - min) / 2.0;
    return {center - half_extents, center + half_extents};
  }
  /// Returns the bounding box of the points within `margin` of this box as it moves by `translation`.
  [[nodiscard]] Box swept(const glm::dvec3& translation, double margin) const {
    return {min + glm::min(translation, 0.0) - margin, max + glm::max(translation, 0.0) + margin};
  }
  /// Whether the boxes are within `distance` of each other along every axis.
  [[nodiscard]] bool overlaps(const Box& other, double distance = 0) const {
    return max_component(glm::max(other.min - max, min - other.max)) <= distance;
  }
};

}  // namespace orrery::detail
