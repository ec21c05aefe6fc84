#pragma once

#include "assets/collada/node_tree.hpp"

namespace orrery::detail::assets::collada {

/// Maps each <morph> element to the nodes whose meshes it deforms.
using MorphedNodes = std::map<Element, std::vector<std::uint32_t>>;

/// Adds a clip to `context.desc` for each <animation_clip> or, if there is none, one for all the animations.
/// Throws Error if a sampler's arrays are inconsistent.
void read_clips(const Document& document, const NodeTree& tree, const MorphedNodes& morphed_nodes,
                ReadContext& context);

}  // namespace orrery::detail::assets::collada
