// The conversion of a SIMD mask to an integer. Highway includes this once for each target.
#if defined(ORRERY_BOUNDS_MASK_BITS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_BOUNDS_MASK_BITS_INL
#undef ORRERY_BOUNDS_MASK_BITS_INL
#else
#define ORRERY_BOUNDS_MASK_BITS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::bounds::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Returns an integer in which bit i is lane i of `mask`.
template <class Tag>
HWY_INLINE unsigned get_mask_bits(Tag tag, hn::Mask<Tag> mask) {
  static_assert(hn::MaxLanes(Tag()) <= 16);
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(tag, mask, bytes.data());
  return hn::MaxLanes(Tag()) > 8 ? bytes[0] | bytes[1] << 8U : bytes[0];
}

}  // namespace orrery::detail::bounds::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
