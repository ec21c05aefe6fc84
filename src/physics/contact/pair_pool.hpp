#pragma once

#include "core/grow_only.hpp"
#include "physics/contact/manifold.hpp"

#include <mutex>

namespace orrery::detail::physics {

/// Stores Pairs at stable addresses. Parallel tasks can allocate and release them, so an index depends on
/// timing, and must not decide any order. A released Pair keeps its manifold buffer for the next use.
class PairPool {
 public:
  /// Allows up to `count` Pairs at a time. It must not run concurrently with any other function.
  void set_max_count(std::size_t count) { grow_to_size(blocks_, count / block_size + 1); }

  /// Returns the index of a new Pair between `bodies`.
  std::uint32_t allocate(const std::array<std::uint32_t, 2>& bodies) {
    std::unique_lock lock(mutex_);
    const std::uint32_t index = indices_.allocate();
    if (std::unique_ptr<Block>& block = blocks_[index / block_size]; !block)
      block = std::make_unique<Block>();
    lock.unlock();
    Pair& pair = (*this)[index];
    pair = {.manifolds = std::move(pair.manifolds), .bodies = bodies};
    return index;
  }

  void release(std::uint32_t index) {
    (*this)[index].manifolds.clear();
    const std::scoped_lock lock(mutex_);
    indices_.release(index);
  }

  [[nodiscard]] Pair& operator[](std::uint32_t index) const {
    return (*blocks_[index / block_size])[index % block_size];
  }

 private:
  static constexpr std::uint32_t block_size = 64;
  using Block = std::array<Pair, block_size>;

  std::vector<std::unique_ptr<Block>> blocks_;
  IndexPool indices_;
  std::mutex mutex_;
};

}  // namespace orrery::detail::physics
