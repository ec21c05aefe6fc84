#pragma once

#include <string_view>

namespace orrery {

/// Returns Highway's name for the SIMD instruction set that run-time dispatch selects, such as "AVX2" or
/// "NEON". The string has static storage duration.
[[nodiscard]] std::string_view instruction_set();

}  // namespace orrery
