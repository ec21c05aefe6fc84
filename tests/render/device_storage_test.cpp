// The transforms and meshes that a renderer keeps on the device from one frame to the next.
#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

class DeviceStorageTest : public RenderFixture {
 protected:
  DeviceStorageTest() { size = {64, 64}; }

  /// Returns a pose in front of the camera, at which a unit panel covers a few pixels.
  Pose make_pose() {
    return {camera.position + random.in_cube() - glm::dvec3(0, 0, 4), random.rotation(), glm::dvec3(0.05)};
  }

  Material make_material() {
    return {.color = {0.25F * glm::vec3(random.index(5), random.index(5), 4), 1},
            .double_sided = true,
            .unlit = true};
  }

  /// Adds `count` panels, and returns them.
  std::vector<Object> add_panels(std::size_t count) {
    std::vector<Object> objects;
    while (objects.size() < count) objects.push_back(scene.add(panel, make_material(), make_pose()));
    return objects;
  }

  /// Whether the next frame equals that of a renderer with nothing on the device.
  bool matches_new_renderer() {
    draw();
    Renderer new_renderer(renderer.settings);
    new_renderer.draw(scene, camera, size);
    return new_renderer.read() == rendered;
  }

  /// Draws a frame, and returns the number of bytes that it copies to the table of transforms.
  GLsizeiptr count_uploaded_bytes() {
    static PFNGLCOPYBUFFERSUBDATAPROC original;
    static GLsizeiptr byte_count;
    original = glCopyBufferSubData;
    byte_count = 0;
    const ScopedStub copy_stub(
        glCopyBufferSubData, [](GLenum source, GLenum target, GLintptr from, GLintptr to, GLsizeiptr bytes) {
          byte_count += bytes;
          original(source, target, from, to, bytes);
        });
    draw();
    return byte_count;
  }

  Random random{3};
};

TEST_F(DeviceStorageTest, TransformsFollowRandomEdits) {
  camera.position.x = 3e7;
  std::vector<Object> objects = add_panels(2500);
  for (int round = 0; round < 8; ++round) {
    // The larger rounds move enough objects for them to settle into a second tree, and later to merge.
    for (int edit = 0; edit < (round % 3 == 1 ? 2500 : 40); ++edit) {
      Object& object = objects[random.index(objects.size())];
      if (edit % 5 == 0) {
        scene.remove(std::exchange(object, scene.add(panel, make_material(), make_pose())));
      } else if (edit % 5 == 1) {
        scene.set_material(object, make_material());
      } else if (edit % 5 == 2) {
        scene.set_hidden(object, random.index(3) == 0);
      } else {
        // A rotation about the centre leaves the bounding sphere as it is.
        const glm::dvec3 position =
            edit % 5 == 3 ? glm::dvec3(scene.world_transform(object)[3]) : make_pose().position;
        scene.set_pose(object, {position, random.rotation(), glm::dvec3(0.05)});
      }
    }
    EXPECT_TRUE(matches_new_renderer()) << round;
    for (int frame = 0; frame < 40; ++frame) scene.settle();
  }
}

TEST_F(DeviceStorageTest, OnlyMovingObjectsAreUploaded) {
  const std::vector<Object> objects = add_panels(2000);
  const Pose pose = make_pose();
  scene.set_pose(objects[0], pose);
  draw();  // Makes libepoxy resolve the function.
  EXPECT_EQ(count_uploaded_bytes(), 0);
  camera.position.y += 0.1;
  scene.set_pose(objects[0], pose);
  scene.set_material(objects[1], make_material());
  scene.remove(objects[2]);
  EXPECT_EQ(count_uploaded_bytes(), 0);
  for (int i = 0; i < 2; ++i) scene.set_pose(objects[i], make_pose());
  EXPECT_EQ(count_uploaded_bytes(), 2 * 64);

  // Another scene has its own table.
  Scene other_scene;
  other_scene.add(panel);
  renderer.draw(other_scene, camera, size);
  EXPECT_EQ(count_uploaded_bytes(), 0);
  EXPECT_TRUE(matches_new_renderer());
}

TEST_F(DeviceStorageTest, TooManyTransformsNameTheLimit) {
  set_limits({.buffer_texels = 400});
  add_panels(100);
  draw();
  EXPECT_EQ(stats.visible, 100);
  add_panels(1);
  EXPECT_ERROR(draw(),
               "the transforms of 101 objects do not fit the device: 404 are needed, but "
               "GL_MAX_TEXTURE_BUFFER_SIZE is 400");
}

TEST_F(DeviceStorageTest, DistinctMeshesShareBuffers) {
  const auto add_unique_mesh = [&] {
    Mesh mesh = make_knot(8 + static_cast<int>(random.index(16)), 4);
    for (glm::vec3& position : mesh.positions) position += 0.3 * random.in_cube();
    for (const glm::vec3& normal : mesh.normals) mesh.colors.emplace_back(glm::abs(normal), 1);
    return scene.add(Geometry(std::move(mesh), {.levels = false}), {.unlit = true}, make_pose());
  };
  std::vector<Object> objects(300);
  std::ranges::generate(objects, add_unique_mesh);
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < 100; ++i)
      scene.remove(std::exchange(objects[random.index(objects.size())], add_unique_mesh()));
    // The renderer frees the removed meshes within 16 frames, so the next round reuses their ranges.
    for (int frame = 0; frame < 16; ++frame) renderer.draw(scene, look_at({0, 0, 4}, {0, 0, 8}), size);
    EXPECT_TRUE(matches_new_renderer()) << round;
  }

  static PFNGLBINDVERTEXARRAYPROC original;
  static int bind_count;
  original = glBindVertexArray;
  bind_count = 0;
  const ScopedStub bind_stub(glBindVertexArray, [](GLuint array) {
    ++bind_count;
    original(array);
  });
  draw();
  EXPECT_EQ(stats.draw_calls, 300);
  EXPECT_LT(bind_count, 16);
}

}  // namespace
}  // namespace orrery::test
