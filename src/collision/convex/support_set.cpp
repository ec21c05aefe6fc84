#include "collision/convex/support_set.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/convex/support_set.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {
namespace {

SupportSet::Maximum find_max_function(std::span<const SupportSet::Block> blocks, const glm::dvec3& argument) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<double, SupportSet::block_size> tag;
  const auto x = hn::Set(tag, argument.x);
  const auto y = hn::Set(tag, argument.y);
  const auto z = hn::Set(tag, argument.z);
  const auto evaluate = [&](const SupportSet::Block& block, std::size_t lane) HWY_ATTR {
    return hn::MulAdd(
        hn::Load(tag, &block[0][lane]), x,
        hn::MulAdd(hn::Load(tag, &block[1][lane]), y,
                   hn::MulAdd(hn::Load(tag, &block[2][lane]), z, hn::Load(tag, &block[3][lane]))));
  };
  auto max_values = hn::Set(tag, -infinity<double>);
  auto max_indices = hn::Zero(tag);
  auto indices = hn::Iota(tag, 0);
  for (const SupportSet::Block& block : blocks) {
    for (std::size_t lane = 0; lane < SupportSet::block_size; lane += hn::Lanes(tag)) {
      const auto values = evaluate(block, lane);
      max_indices = hn::IfThenElse(hn::Gt(values, max_values), indices, max_indices);
      max_values = hn::Max(max_values, values);
      indices = indices + hn::Set(tag, static_cast<double>(hn::Lanes(tag)));
    }
  }
  const auto max_value = hn::MaxOfLanes(tag, max_values);
  const auto index = hn::MaxOfLanes(tag, hn::IfThenElseZero(hn::Eq(max_values, max_value), max_indices));
  return {hn::GetLane(max_value), static_cast<std::uint32_t>(hn::GetLane(index))};
}

}  // namespace
}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::collision {

HWY_EXPORT(find_max_function);

SupportSet::Maximum SupportSet::find_max(const glm::dvec3& argument) const {
  return HWY_DYNAMIC_DISPATCH(find_max_function)(blocks_, argument);
}

}  // namespace orrery::detail::collision
#endif
