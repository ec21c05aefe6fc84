#include "core/slot_pool.hpp"

#include <atomic>

namespace orrery::detail {

std::uint32_t take_generation_seed() {
  // Multiples of 2^32 / golden ratio are a low-discrepancy sequence: n seeds are over 2^30 / n apart.
  constexpr std::uint32_t golden_ratio_step = 0x9E3779B9;
  static std::atomic<std::uint32_t> seed = 0;
  return seed += golden_ratio_step;
}

}  // namespace orrery::detail
