#include "core/slot_pool.hpp"
#include "support/errors.hpp"

#include <map>
#include <random>

namespace orrery::test {
namespace {

using detail::IndexPool;
using detail::SlotPool;
using TestHandle = BasicHandle<struct TestTag>;

TEST(IndexPool, GrowsArraysOnlyWhenNoIndexIsFree) {
  IndexPool pool;
  std::vector<int> numbers;
  std::vector<std::string> names;
  for (std::uint32_t expected = 0; expected < 3; ++expected)
    EXPECT_EQ(pool.allocate(numbers, names), expected);
  pool.release(0);
  pool.release(2);
  EXPECT_EQ(pool.live_count(), 1U);
  EXPECT_EQ(pool.allocate(numbers, names), 2U);
  EXPECT_EQ(pool.allocate(numbers, names), 0U);
  EXPECT_EQ(numbers.size(), 3U);
  EXPECT_EQ(pool.allocate(numbers, names), 3U);
  EXPECT_EQ(names.size(), 4U);
}

TEST(SlotPool, MatchesReferenceMapUnderRandomOperations) {
  SlotPool<TestHandle> pool;
  std::map<TestHandle, bool> is_live;
  std::vector<TestHandle> live_handles;
  std::mt19937 random(1);
  for (int operation = 0; operation < 5000; ++operation) {
    if (live_handles.empty() || random() % 2 == 0) {
      live_handles.push_back(pool.allocate());
      ASSERT_TRUE(is_live.emplace(live_handles.back(), true).second) << "a handle was issued twice";
    } else {
      std::swap(live_handles[random() % live_handles.size()], live_handles.back());
      pool.release(live_handles.back().index);
      is_live[live_handles.back()] = false;
      live_handles.pop_back();
    }
  }
  EXPECT_EQ(pool.live_count(), live_handles.size());
  for (const auto& [handle, expected] : is_live) EXPECT_EQ(pool.contains(handle), expected);
  for (const TestHandle handle : live_handles) EXPECT_EQ(pool.get_handle(handle.index), handle);
}

TEST(SlotPool, RejectsHandlesOfOtherPools) {
  std::vector<SlotPool<TestHandle>> pools(100);
  std::vector<TestHandle> handles;
  handles.reserve(pools.size());
  for (SlotPool<TestHandle>& pool : pools) handles.push_back(pool.allocate());
  for (std::size_t i = 0; i < pools.size(); ++i) {
    for (std::size_t j = 0; j < pools.size(); ++j) EXPECT_EQ(pools[i].contains(handles[j]), i == j);
  }
}

TEST(SlotPool, RejectsDefaultHandleAndHandleOfFreeSlot) {
  SlotPool<TestHandle> pool;
  const TestHandle handle = pool.allocate();
  EXPECT_EQ(pool.get_index("parent", handle), 0U);
  EXPECT_FALSE(pool.contains({}));
  pool.release(handle.index);
  EXPECT_FALSE(pool.contains(pool.get_handle(handle.index)));
  EXPECT_ERROR(pool.get_index("parent", handle), "parent is a stale handle (index 0, generation ");
}

TEST(SlotPoolDeathTest, DoubleReleaseFailsAssertion) {
#ifdef NDEBUG
  GTEST_SKIP() << "assertions are disabled by NDEBUG";
#else
  SlotPool<TestHandle> pool;
  const TestHandle handle = pool.allocate();
  pool.release(handle.index);
  EXPECT_DEATH(pool.release(handle.index), "slot_pool.hpp:[0-9]+: assertion failed");
#endif
}

}  // namespace
}  // namespace orrery::test
