// Counts allocations by replacing operator new, which would disable AddressSanitizer's checks of it.
#include "robot/test_robots.hpp"

#include <orrery/robot.hpp>

#if !__has_feature(address_sanitizer)
namespace {
thread_local std::size_t allocation_count = 0;
}  // namespace

void* operator new(std::size_t size) {
  ++allocation_count;
  void* pointer = std::malloc(std::max<std::size_t>(size, 1));
  if (pointer == nullptr) throw std::bad_alloc();
  return pointer;
}
void operator delete(void* pointer) noexcept { std::free(pointer); }
void operator delete(void* pointer, std::size_t /*size*/) noexcept { std::free(pointer); }

namespace orrery::test {
namespace {

TEST(CheckerAllocation, WarmQueriesAllocateNothing) {
  CollisionChecker checker(read_random_robot(5));
  checker.add_obstacle(Shape::cylinder(0.05, 3), {{0.7, 0, 0.4}});
  std::array<bool, 50> results{};
  const std::size_t variable_count = checker.kinematics().variables().size();
  const std::vector<double> samples = checker.kinematics().sample_configurations(results.size());
  std::vector<Transform> poses(results.size() * checker.kinematics().link_count());
  std::vector<BodyPair> collisions;
  const auto count_allocations = [&] {
    const std::size_t initial_count = allocation_count;
    checker.kinematics().compute_link_poses(samples, poses);
    checker.collides_batch(samples, results);
    for (std::size_t i = 0; i + 1 < results.size(); ++i) {
      const auto configuration = std::span(samples).subspan(i * variable_count, variable_count);
      checker.find_collisions(configuration, collisions);
      static_cast<void>(checker.compute_clearance(configuration));
      static_cast<void>(checker.edge_collides(
          configuration, std::span(samples).subspan((i + 1) * variable_count, variable_count)));
    }
    return allocation_count - initial_count;
  };
  EXPECT_GT(count_allocations(), 0);
  EXPECT_EQ(count_allocations(), 0);
}

}  // namespace
}  // namespace orrery::test
#endif
