#include "core/range_allocator.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace orrery::test {
namespace {

TEST(RangeAllocator, MatchesOccupancyArray) {
  constexpr std::size_t capacity = 200;
  std::mt19937 random(1);
  detail::RangeAllocator allocator(capacity);
  std::string occupancy(capacity, '.');
  std::vector<std::pair<std::size_t, std::size_t>> ranges;
  for (int step = 0; step < 3000; ++step) {
    const std::size_t size = 1 + random() % 30;
    const std::string free_range(size, '.');
    ASSERT_EQ(allocator.can_allocate(size), occupancy.contains(free_range)) << step;
    if (allocator.can_allocate(size) && (ranges.empty() || random() % 3 != 0)) {
      const std::size_t offset = allocator.allocate(size);
      ASSERT_EQ(occupancy.substr(offset, size), free_range) << step;
      occupancy.replace(offset, size, size, 'x');
      ranges.emplace_back(offset, size);
    } else {
      std::swap(ranges[random() % ranges.size()], ranges.back());
      const auto [offset, released_size] = ranges.back();
      ranges.pop_back();
      allocator.release(offset, released_size);
      occupancy.replace(offset, released_size, released_size, '.');
    }
  }
}

}  // namespace
}  // namespace orrery::test
