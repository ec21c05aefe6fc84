// Vector access to Lanes. It is included once for each Highway target.
#if defined(ORRERY_ANIMATION_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_ANIMATION_LANES_INL
#undef ORRERY_ANIMATION_LANES_INL
#else
#define ORRERY_ANIMATION_LANES_INL
#endif

#include "animation/tracks.hpp"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::animation::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, block_width>;
using Floats = hn::Vec<FloatTag>;
inline constexpr std::size_t lane_count = hn::MaxLanes(FloatTag());

HWY_INLINE Floats broadcast(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Floats load(const Lanes& lanes, std::size_t first) { return hn::Load(FloatTag(), &lanes[first]); }
HWY_INLINE void store(Floats values, Lanes& lanes, std::size_t first) {
  hn::Store(values, FloatTag(), &lanes[first]);
}

}  // namespace orrery::detail::animation::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
