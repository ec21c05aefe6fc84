#include <orrery/scene.hpp>

#include "support/errors.hpp"

namespace orrery::test {
namespace {

TEST(SceneMaterial, IsReadBackAndEditedForOneSubtree) {
  Scene scene;
  const Geometry box(make_box({1, 1, 1}));
  const Material red{.color = {1, 0, 0, 1}};
  const Material blue{.color = {0, 0, 1, 1}, .roughness = 0.25F};
  const Object group = scene.add_group();
  EXPECT_ERROR(scene.get_material(group), "has no material");
  const Object parent = scene.add(box, red, {}, group);
  EXPECT_EQ(scene.get_material(group), red);
  const Object child = scene.add(box, blue, {}, parent);
  const Object unrelated = scene.add(box, red);
  EXPECT_EQ(scene.get_material(parent), red);
  EXPECT_ERROR(scene.get_material(group), "several materials");

  // Only the child's roughness becomes negative.
  EXPECT_ERROR(scene.edit_materials(group, [](Material& material) { material.roughness -= 0.3F; }),
               "roughness");
  EXPECT_EQ(scene.get_material(parent), red);

  scene.edit_materials(group, [](Material& material) { material.emissive = material.color; });
  EXPECT_EQ(scene.get_material(parent).emissive, glm::vec3(1, 0, 0));
  EXPECT_EQ(scene.get_material(child).emissive, glm::vec3(0, 0, 1));
  EXPECT_EQ(scene.get_material(child).roughness, 0.25F);
  EXPECT_EQ(scene.get_material(unrelated), red);
}

}  // namespace
}  // namespace orrery::test
