#pragma once

#include <cstdint>

namespace orrery::detail {

/// The value of a 32-bit index that refers to no element.
inline constexpr std::uint32_t no_index = ~0U;

}  // namespace orrery::detail
