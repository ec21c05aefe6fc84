#include <orrery/assets.hpp>
#include <orrery/scene.hpp>

#include <gtest/gtest.h>

namespace orrery::test {
namespace {

TEST(SharedGeometry, EqualMeshesAndOptionsShareData) {
  const Geometry first(make_ball(1, 12));
  const Geometry second(make_ball(1, 12));
  EXPECT_EQ(first.mesh(), second.mesh());
  ASSERT_FALSE(second.levels().empty());
  EXPECT_EQ(first.levels().data(), second.levels().data());
  EXPECT_EQ(first.bounds().radius, second.bounds().radius);
  EXPECT_NE(first.mesh(), Geometry(make_ball(2, 12)).mesh());
  EXPECT_TRUE(Geometry(make_ball(1, 12), {.levels = false}).levels().empty());
}

TEST(SharedGeometry, IsFreedWithItsLastUser) {
  const std::weak_ptr<const Mesh> mesh = Geometry(make_ball(3, 12)).mesh();
  EXPECT_TRUE(mesh.expired());
}

}  // namespace
}  // namespace orrery::test
