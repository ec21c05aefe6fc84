// The helpers that the reader and the writers of hull files share.
#pragma once

#include <orrery/proxies/hull_model.hpp>

#include <span>
#include <string_view>

namespace orrery::detail::proxies {

/// Throws Error unless the numbers in `hulls` are finite, and each hull is a closed surface whose indices are
/// in range. Convexity is not tested.
void validate_hulls(const HullModel& hulls);

/// Validates `hulls`, and returns copies of those of all groups. Throws Error if they are a robot's, or if
/// there are none.
std::vector<ConvexHull> collect_model_hulls(const HullModel& hulls);

/// Validates `hulls`, and returns copies of those of each of `robot.links`. Throws Error if they are a
/// model's, if a group's name is not that of a link with geometry, or if such a link has no hulls.
std::vector<std::vector<ConvexHull>> collect_link_hulls(const Robot& robot, const HullModel& hulls);

/// Returns the stem of `hulls.source`, or "model" if that is empty.
std::string get_model_name(const HullModel& hulls);

/// Returns the components of `vector`, separated by spaces. Each is the shortest text that round-trips.
std::string format_components(const glm::dvec3& vector);

/// Returns `text` escaped for an XML attribute.
std::string escape_xml(std::string_view text);

/// Returns an OBJ object `name` for `hull`, with its vertices transformed by `transform`. `first_index` is
/// the 1-based index of its first vertex in the file.
std::string format_obj_object(std::string_view name, const ConvexHull& hull,
                              const glm::dmat4& transform = glm::dmat4(1), std::size_t first_index = 1);

}  // namespace orrery::detail::proxies
