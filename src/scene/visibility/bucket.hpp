// A bucket is a batch, a winding order and an LOD. The visible objects of one bucket are one instanced draw.
#pragma once

#include <orrery/assets/levels.hpp>

#include <array>
#include <cstdint>

namespace orrery::detail::scene {

/// The maximum number of LODs, including the full-detail mesh.
inline constexpr std::uint32_t lod_count = max_levels + 1;
/// One bucket per LOD, and then one per LOD for mirrored objects.
inline constexpr std::uint32_t buckets_per_batch = 2 * lod_count;

/// An object's tag is the index of its bucket for LOD 0, plus these flags in the bits that select the LOD.
enum TagFlag : std::uint8_t { no_shadow_flag = 1 };

/// For each LOD after the first, the ratio of the LOD tolerance to an object's bounding radius above which it
/// may be used. They ascend, and are padded with infinity.
struct alignas(64) LodThresholds {
  std::array<float, lod_count> ratios;
};

}  // namespace orrery::detail::scene
