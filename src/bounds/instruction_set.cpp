#include <orrery/bounds/instruction_set.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bounds/instruction_set.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

namespace orrery::HWY_NAMESPACE {
namespace {

const char* get_target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace orrery::HWY_NAMESPACE

#if HWY_ONCE
namespace orrery {

HWY_EXPORT(get_target_name);
std::string_view instruction_set() { return HWY_DYNAMIC_DISPATCH(get_target_name)(); }

}  // namespace orrery
#endif
