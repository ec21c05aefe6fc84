#pragma once

#include <orrery/animation/clips.hpp>

namespace orrery::detail::animation {

/// Returns the index of `node` in `nodes`. Throws Error, with a list of the nodes, if there is no such node.
std::uint32_t find_node(std::span<const ModelNode> nodes, NameOrIndex node);

}  // namespace orrery::detail::animation
