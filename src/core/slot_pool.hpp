// Index allocators for caller-owned arrays, with and without generation-checked handles.
#pragma once

#include <orrery/core/handle.hpp>

#include "core/assert.hpp"
#include "core/format.hpp"
#include "core/index.hpp"

#include <algorithm>
#include <vector>

namespace orrery::detail {

/// A free list of dense indices. The index released last is allocated first.
class IndexPool {
 public:
  /// Returns a free index. If there is none, appends a default element to each of `arrays`, which must all
  /// have `slot_count()` elements, and returns its index.
  template <class... Arrays>
  std::uint32_t allocate(Arrays&... arrays) {
    ORRERY_ASSERT(((arrays.size() == slot_count_) && ...));
    if (free_indices_.empty()) {
      (arrays.emplace_back(), ...);
      return slot_count_++;
    }
    const std::uint32_t index = free_indices_.back();
    free_indices_.pop_back();
    return index;
  }

  /// Makes an allocated `index` available again.
  void release(std::uint32_t index) {
    ORRERY_ASSERT(index < slot_count_ && live_count() > 0);
    free_indices_.push_back(index);
  }

  /// The number of indices that are allocated now.
  [[nodiscard]] std::size_t live_count() const { return slot_count_ - free_indices_.size(); }
  /// One more than the largest index ever allocated.
  [[nodiscard]] std::size_t slot_count() const { return slot_count_; }

 private:
  std::vector<std::uint32_t> free_indices_;
  std::uint32_t slot_count_ = 0;
};

/// Returns the generation after which a new pool starts counting. Successive calls are spread over the 32-bit
/// range, so that pools issue different generations and reject each other's handles.
std::uint32_t take_generation_seed();

/// An IndexPool that issues handles, and detects those that are stale or from another pool.
/// `Handle` is a BasicHandle.
template <class Handle>
class SlotPool {
 public:
  /// Allocates a slot as `IndexPool::allocate` does, and returns its handle.
  template <class... Arrays>
  Handle allocate(Arrays&... arrays) {
    const std::uint32_t index = indices_.allocate(arrays..., generations_);
    last_generation_ = std::max(last_generation_ + 1, 1U);  // Skips free_generation when it wraps.
    generations_[index] = last_generation_;
    return {index, last_generation_};
  }

  /// Frees the allocated slot `index`, which invalidates its handle.
  void release(std::uint32_t index) {
    ORRERY_ASSERT(generations_[index] != free_generation);
    generations_[index] = free_generation;
    indices_.release(index);
  }

  /// Whether this pool issued `handle` and has not released its slot since.
  [[nodiscard]] bool contains(Handle handle) const {
    return handle.index < generations_.size() && handle.generation != free_generation &&
           generations_[handle.index] == handle.generation;
  }

  /// Returns `handle.index`. Throws Error, naming the parameter `name`, unless the pool contains `handle`.
  [[nodiscard]] std::uint32_t get_index(const char* name, Handle handle) const {
    if (!contains(handle)) {
      throw_error(
          "{} is a stale handle (index {}, generation {}): its element was removed, or was never added "
          "to this instance",
          name, handle.index, handle.generation);
    }
    return handle.index;
  }

  /// Returns the handle of slot `index`. For a free slot, it is one that `contains` rejects.
  [[nodiscard]] Handle get_handle(std::uint32_t index) const { return {index, generations_[index]}; }

  /// The number of slots that are allocated now.
  [[nodiscard]] std::size_t live_count() const { return indices_.live_count(); }

 private:
  static constexpr std::uint32_t free_generation = 0;

  IndexPool indices_;
  std::vector<std::uint32_t> generations_;
  std::uint32_t last_generation_ = take_generation_seed();
};

}  // namespace orrery::detail
