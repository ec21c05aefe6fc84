#pragma once

#include "core/grow_only.hpp"

#include <array>
#include <cstddef>

namespace orrery::detail::robot {

/// Reusable storage for an array of SIMD vectors. A std::vector of them would have its member functions
/// compiled without the vectors' instruction set.
class AlignedBuffer {
 public:
  /// Returns storage for `count` objects of the trivial type T, with unspecified contents.
  template <class T>
  T* reserve_array(std::size_t count) {
    grow_to_size(lines_, count * sizeof(T) / sizeof(CacheLine) + 1);
    return reinterpret_cast<T*>(lines_.data());
  }

 private:
  struct alignas(64) CacheLine {
    std::array<std::byte, 64> bytes;
  };

  std::vector<CacheLine> lines_;
};

}  // namespace orrery::detail::robot
