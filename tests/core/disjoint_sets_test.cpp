#include "core/disjoint_sets.hpp"

#include <gtest/gtest.h>

#include <random>
#include <thread>

namespace orrery::test {
namespace {

TEST(DisjointSets, RepresentativeIsSmallestElementOfBruteForceComponent) {
  constexpr std::uint32_t count = 200;
  detail::DisjointSets sets(count);
  std::vector<std::uint32_t> labels(count);
  std::ranges::iota(labels, 0);
  std::mt19937 random(1);
  for (std::uint32_t step = 0; step < count; ++step) {
    const std::uint32_t a = random() % count;
    const std::uint32_t b = random() % count;
    sets.unite(a, b);
    const auto [retained, replaced] = std::minmax({labels[a], labels[b]});
    std::ranges::replace(labels, replaced, retained);
    for (std::uint32_t element = 0; element < count; ++element)
      ASSERT_EQ(sets.find(element), labels[element]);
  }
}

TEST(DisjointSets, UnionsOnSeveralThreadsMatchSerialOnes) {
  constexpr std::uint32_t count = 20'000;
  const auto for_each_edge = [](std::uint32_t seed, const auto& unite) {
    std::mt19937 random(seed);
    for (std::uint32_t edge = 0; edge < count / 5; ++edge) unite(random() % count, random() % count);
  };
  detail::DisjointSets expected(count);
  detail::DisjointSets sets(count);
  std::vector<std::jthread> threads(4);
  for (std::uint32_t seed = 0; seed < 4; ++seed) {
    threads[seed] = std::jthread(
        [&, seed] { for_each_edge(seed, [&](auto a, auto b) { sets.unite_atomically(a, b); }); });
  }
  threads.clear();
  for (std::uint32_t seed = 0; seed < 4; ++seed)
    for_each_edge(seed, [&](auto a, auto b) { expected.unite(a, b); });
  for (std::uint32_t element = 0; element < count; ++element)
    ASSERT_EQ(sets.find(element), expected.find(element));
}

}  // namespace
}  // namespace orrery::test
