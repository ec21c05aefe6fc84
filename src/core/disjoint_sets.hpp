#pragma once

#include "core/assert.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <vector>

namespace orrery::detail {

/// Union-find with path halving. A set's representative is its smallest element, so it does not depend on the
/// order of the unions.
class DisjointSets {
 public:
  /// Creates `count` singletons.
  explicit DisjointSets(std::size_t count = 0) { reset(count); }

  /// Replaces the sets with `count` singletons, and keeps the capacity.
  void reset(std::size_t count) {
    parents_.resize(count);
    std::ranges::iota(parents_, 0);
  }

  /// Returns the representative of the set that contains `element`.
  std::uint32_t find(std::uint32_t element) {
    while (parents_[element] != element) {
      ORRERY_ASSERT(parents_[element] < element);
      parents_[element] = parents_[parents_[element]];
      element = parents_[element];
    }
    return element;
  }

  /// Merges the sets that contain `a` and `b`.
  void unite(std::uint32_t a, std::uint32_t b) {
    const std::uint32_t root_a = find(a);
    const std::uint32_t root_b = find(b);
    parents_[std::max(root_a, root_b)] = std::min(root_a, root_b);
  }

  /// Like `unite`, but can run concurrently with itself.
  void unite_atomically(std::uint32_t a, std::uint32_t b) {
    while (true) {
      a = find_atomically(a);
      b = find_atomically(b);
      if (a == b) return;
      std::uint32_t root = std::max(a, b);
      if (std::atomic_ref(parents_[root])
              .compare_exchange_weak(root, std::min(a, b), std::memory_order_relaxed))
        return;
    }
  }

  /// Detaches `element`. The caller must detach every other element of its set before the next `find`.
  void make_singleton(std::uint32_t element) { parents_[element] = element; }

 private:
  /// Path halving never writes to a root, and any ancestor is a valid parent, so it needs no exchange.
  std::uint32_t find_atomically(std::uint32_t element) {
    const auto get_parent = [&](std::uint32_t child) {
      return std::atomic_ref(parents_[child]).load(std::memory_order_relaxed);
    };
    while (true) {
      const std::uint32_t parent = get_parent(element);
      const std::uint32_t grandparent = get_parent(parent);
      if (grandparent == parent) return parent;
      std::atomic_ref(parents_[element]).store(grandparent, std::memory_order_relaxed);
      element = grandparent;
    }
  }

  std::vector<std::uint32_t> parents_;
};

}  // namespace orrery::detail
