#pragma once

#include "assets/gltf/document.hpp"

namespace orrery::detail::assets {

/// Returns skin `index` of `document`. `node_indices` maps each glTF node to its index in `Model::nodes`.
Skin read_skin(GltfDocument& document, int index, std::span<const std::uint32_t> node_indices);

/// Returns the number of keyframe times and values that the clips of `document` declare.
std::size_t count_keyframe_values(const GltfDocument& document);

/// Returns the clips of `document`. `node_indices` maps each glTF node to its index in `Model::nodes`.
std::vector<AnimationClip> read_clips(GltfDocument& document, std::span<const std::uint32_t> node_indices);

}  // namespace orrery::detail::assets
