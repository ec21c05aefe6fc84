#pragma once

#include <orrery/robot/robot.hpp>

namespace orrery::detail::proxies {

/// Whether `text` matches `pattern`, in which `*` matches any text and `?` any byte.
bool matches_pattern(std::string_view text, std::string_view pattern);

/// Returns the indices of the links with geometry that match `pattern`. With `include_visual_only`, links
/// that have only visual geometry match too. Throws Error if there are none.
std::vector<std::size_t> match_links(const Robot& robot, std::string_view pattern,
                                     bool include_visual_only = false);

}  // namespace orrery::detail::proxies
