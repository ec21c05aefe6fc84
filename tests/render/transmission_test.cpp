// Transmissive surfaces, and their order with other surfaces at each sample.
#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

class TransmissionTest : public RenderFixture {
 protected:
  TransmissionTest() { camera.orthographic_height = 2; }

  Material glass{.color = glm::vec4(1), .roughness = 0, .transmission = 1};
};

TEST_F(TransmissionTest, PanesTintAndReflect) {
  renderer.settings.samples = 4;
  scene.add(panel, make_unlit_material({1, 1, 0, 1}), {.position = {0, 0, -1}});
  scene.add(panel, glass);
  EXPECT_TRUE(is_near(draw_and_sample({}), {0.96F, 0.96F, 0}));
  glass.color = {1, 0.5F, 1, 1};
  scene.add(panel, glass, {.position = {0, 0, 1}});
  EXPECT_TRUE(is_near(draw_and_sample({}), 0.96F * 0.96F * glm::vec3(1, 0.5F, 0)));
}

TEST_F(TransmissionTest, VolumeFollowsBeerAndSnell) {
  // The red channel of the wall is linear in x.
  Mesh wall = make_square();
  wall.colors = {{0, 1, 0, 1}, {1, 1, 0, 1}, {1, 1, 0, 1}, {0, 1, 0, 1}};
  scene.add(Geometry(wall), make_unlit_material(glm::vec4(1)), {.position = {0, 0, -3}});
  glass.specular = 0;
  glass.ior = 1.8F;
  glass.thickness = 0.5F;
  glass.attenuation_color = {1, 0.5F, 1};
  glass.attenuation_distance = 0.5F;
  const double incidence = 0.8;
  scene.add(panel, glass, {.rotation = glm::dquat(glm::dvec3(0, incidence, 0)), .scale = glm::dvec3(2)});
  // The scale makes the path in the volume 1 m long.
  const double shift = -std::sin(incidence - std::asin(std::sin(incidence) / 1.8));
  EXPECT_TRUE(is_near(draw_and_sample({}), {0.5 + shift / 2, 0.25F, 0}));
}

TEST_F(TransmissionTest, RoughnessBlursAndMapSelects) {
  scene.add(panel, make_unlit_material(glm::vec4(1)), {.position = {1, 0, -1}});
  glass.specular = 0;
  const Object object = scene.add(panel, glass);
  EXPECT_EQ(draw_and_sample({-0.08, 0, 0}).r, 0);
  glass.roughness = 0.8F;
  scene.set_material(object, glass);
  EXPECT_NEAR(draw_and_sample({-0.08, 0, 0}).r, 0.35, 0.15);
  glass.transmission_map = make_solid_texture({0.25F, 1, 1, 1});
  scene.set_material(object, glass);
  EXPECT_NEAR(draw_and_sample({0.9, 0, 0}).r, 0.25, 0.01);
}

class TransmissionEdgeTest : public TransmissionTest {
 protected:
  TransmissionEdgeTest() {
    size = {48, 48};
    renderer.settings.samples = 4;
    scene.sky.background = background;
    glass.specular = 0;
  }

  /// Draws a frame, and returns its linear colours.
  std::vector<glm::vec3> draw_colors() {
    draw();
    std::vector<glm::vec3> colors(rendered.pixels.size());
    for (int i = 0; i < size.x * size.y; ++i) colors[i] = pixel(i % size.x, i / size.x);
    return colors;
  }

  /// Draws a frame, and succeeds if each pixel is near its element of `expected`.
  testing::AssertionResult draw_and_compare(const std::vector<glm::vec3>& expected) {
    const std::vector<glm::vec3> actual = draw_colors();
    for (int i = 0; i < size.x * size.y; ++i) {
      if (testing::AssertionResult result = is_near(actual[i], expected[i]); !result)
        return result << " at " << i % size.x << " " << i / size.x;
    }
    return testing::AssertionSuccess();
  }

  const glm::vec3 background{0.2F, 0.9F, 0.7F};
  const Geometry sphere{make_ball(0.4)};
  const glm::dquat roll{glm::dvec3(0, 0, 0.3)};
};

TEST_F(TransmissionEdgeTest, PanesOnlyTintSilhouettesBehindThem) {
  const Material blended = make_unlit_material({1, 0, 0, 0.8F});
  scene.add(panel, blended, {.position = {-0.5, 0.5, -1}, .rotation = roll, .scale = glm::dvec3(0.3)});
  scene.add(sphere, blended, {.position = {0.5, 0.5, -1}});
  glass.color = {1, 0.1F, 0.4F, 1};
  scene.add(sphere, glass, {.position = {-0.5, -0.5, -1}});
  glass.thickness = 0.5F;
  scene.add(sphere, glass, {.position = {0.5, -0.5, -1}});
  glass.thickness = 0;
  glass.color = {0.9F, 0.8F, 0.6F, 1};
  // The reference is the frame without panes.
  std::vector<glm::vec3> expected = draw_colors();
  for (const double z : {0.0, 0.5, 1.0}) {
    scene.add(panel, glass, {.position = {0, 0, z}, .scale = glm::dvec3(2)});
    for (glm::vec3& color : expected) color *= glm::vec3(glass.color);
    EXPECT_TRUE(draw_and_compare(expected)) << z;
  }
}

TEST_F(TransmissionEdgeTest, EveryPaneTintsOnceBeyondLayerCount) {
  renderer.settings.transparent_layers = 1;
  glass.color = {0.8F, 0.8F, 0.8F, 1};
  for (int i = 0; i < 4; ++i) scene.add(panel, glass, {.position = {0, 0, 0.1 * i}});
  EXPECT_TRUE(is_near(draw_and_sample({}), std::pow(0.8F, 4.0F) * background));
}

TEST_F(TransmissionEdgeTest, CutoutPaneTintsOnlyCoveredSamples) {
  camera.orthographic_height = size.y;
  glass.color = {0.5F, 0.5F, 0.5F, 1};
  scene.add(panel, glass, {.position = {0, 0, -1}, .scale = glm::dvec3(16)});
  glass.alpha = AlphaMode::mask;
  glass.color_map = generate_texture(8, [](glm::vec2 uv) { return glm::vec4(1, 1, 1, uv.x); });
  // The contour at the cutoff bisects the pixels of column 24.
  scene.add(panel, glass, {.position = {0.5, 0, 0}, .scale = glm::dvec3(16)});
  draw();
  for (const auto& [x, transmittance] : {std::pair(22, 0.5F), {24, 0.375F}, {26, 0.25F}})
    EXPECT_TRUE(is_near(pixel(x, 24), transmittance * background)) << x;
}

TEST_F(TransmissionEdgeTest, BlendedMeshBehindIsRefractedLikeOpaqueOne) {
  const Object object = scene.add(sphere, {}, {.position = {0, 0, -2}});
  glass.roughness = 0.4F;
  glass.thickness = 0.5F;
  scene.add(sphere, glass, {.scale = glm::dvec3(2)});
  scene.set_material(object, make_unlit_material({1, 0, 0, 1}));
  const std::vector<glm::vec3> expected = draw_colors();
  scene.set_material(object, make_unlit_material({1, 0, 0, 0.9999F}));
  EXPECT_TRUE(draw_and_compare(expected));
}

TEST_F(TransmissionEdgeTest, BlendedMeshInFrontIsNotRefracted) {
  const Pose pose{.position = {0.1, 0, 2}, .rotation = roll, .scale = glm::dvec3(0.3)};
  const glm::vec4 color(1, 0, 0, 0.6F);
  glass.color = {0.9F, 0.5F, 0.3F, 1};
  glass.roughness = 0.4F;
  glass.thickness = 0.5F;
  for (const int samples : {1, 4}) {
    renderer.settings.samples = samples;
    // Only the opaque panel has a red channel of 1.
    const Object opaque_object = scene.add(panel, make_unlit_material({1, 0, 0, 1}), pose);
    const std::vector<glm::vec3> opaque_colors = draw_colors();
    scene.remove(opaque_object);
    const Object lens = scene.add(sphere, glass, {.scale = glm::dvec3(2)});
    std::vector<glm::vec3> expected = draw_colors();
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const float coverage = std::round(4 * (opaque_colors[i].r - background.r) / (1 - background.r)) / 4;
      expected[i] = glm::mix(expected[i], glm::vec3(color), color.a * coverage);
    }
    const Object blended_object = scene.add(panel, make_unlit_material(color), pose);
    EXPECT_TRUE(draw_and_compare(expected)) << samples;
    scene.remove(blended_object);
    scene.remove(lens);
  }
}

TEST_F(TransmissionEdgeTest, OpaqueMeshInFrontIsNotRefracted) {
  // The bar crosses the lens and its silhouette. The square is only beside the silhouette.
  const Material red = make_unlit_material({1, 0, 0, 1});
  scene.add(panel, red, {.position = {0, 0.1, 1}, .rotation = roll, .scale = {2, 0.15, 1}});
  scene.add(panel, red, {.position = {0, -0.92, 1}, .scale = glm::dvec3(0.1)});
  glass.color = {0.9F, 0.5F, 0.3F, 1};
  for (const int samples : {1, 4}) {
    renderer.settings.samples = samples;
    // Over a uniform background, any glass gives the same frame as a smooth, thin wall.
    glass.roughness = glass.thickness = 0;
    const Object lens = scene.add(sphere, glass, {.scale = glm::dvec3(2)});
    const std::vector<glm::vec3> expected = draw_colors();
    for (const auto& [roughness, thickness] : {std::pair(0.0F, 0.5F), {0.5F, 0.0F}, {1.0F, 0.5F}}) {
      glass.roughness = roughness;
      glass.thickness = thickness;
      scene.set_material(lens, glass);
      EXPECT_TRUE(draw_and_compare(expected)) << samples << " " << roughness << " " << thickness;
    }
    scene.remove(lens);
  }
}

TEST_F(TransmissionEdgeTest, PanesInFrontOnlyTintRefractedImage) {
  scene.add(panel, make_unlit_material({1, 0, 0, 1}),
            {.position = {0, 0, -2}, .rotation = roll, .scale = {0.1, 2, 1}});
  Material lens = glass;
  lens.color = {0.9F, 0.5F, 0.3F, 1};
  lens.thickness = 0.5F;
  glass.color = {0.8F, 0.9F, 0.7F, 1};
  for (const float roughness : {0.0F, 0.5F}) {
    lens.roughness = roughness;
    const Object group = scene.add_group();
    scene.add(sphere, lens, {.scale = glm::dvec3(2)}, group);
    std::vector<glm::vec3> expected = draw_colors();
    for (const double z : {1.2, 1.4}) {
      // The pane covers the rows from 18 to 29.
      scene.add(panel, glass, {.position = {0, 0, z}, .scale = {2, 0.25, 1}}, group);
      for (int i = 18 * size.x; i < 30 * size.x; ++i) expected[i] *= glm::vec3(glass.color);
      EXPECT_TRUE(draw_and_compare(expected)) << roughness << " " << z;
    }
    scene.remove(group);
  }
}

TEST_F(TransmissionEdgeTest, TiltedPaneSeparatesDecalsOnItsTwoSides) {
  const glm::dquat tilt(glm::dvec3(0.8, 0, 0));
  const auto add_decal = [&](const glm::vec4& color, double z) {
    return scene.add(panel, make_unlit_material(color),
                     {.position = {0, 0, z}, .rotation = tilt, .scale = glm::dvec3(0.4)});
  };
  glass.roughness = 0.5F;
  const Object pane = scene.add(panel, glass, {.rotation = tilt, .scale = glm::dvec3(2)});
  Object decal = add_decal({1, 0, 0, 1}, -2);
  const std::vector<glm::vec3> blurred_colors = draw_colors();
  scene.remove(decal);
  decal = add_decal({1, 0, 0, 1}, -0.002);
  EXPECT_TRUE(draw_and_compare(blurred_colors));
  scene.remove(decal);
  add_decal({1, 0, 0, 1}, 0.002);
  const Material rough_glass = glass;
  glass.roughness = 0;
  scene.set_material(pane, glass);
  const std::vector<glm::vec3> sharp_colors = draw_colors();
  scene.set_material(pane, rough_glass);
  EXPECT_TRUE(draw_and_compare(sharp_colors));
}

TEST_F(TransmissionEdgeTest, BlendedPaneCoversEverySampleOfSilhouette) {
  scene.add(sphere, make_unlit_material({1, 0, 0, 0.9F}));
  std::vector<glm::vec3> expected = draw_colors();
  // The pane is in front of the sphere, but its centre is behind.
  const glm::vec4 color(0, 0, 0.5F, 0.8F);
  scene.add(panel, make_unlit_material(color),
            {.position = {6, 0, -2}, .rotation = glm::dquat(glm::dvec3(0, 0.5, 0)), .scale = glm::dvec3(10)});
  for (glm::vec3& pixel_color : expected) pixel_color = glm::mix(pixel_color, glm::vec3(color), color.a);
  EXPECT_TRUE(draw_and_compare(expected));
}

/// Returns the positions of the samples of a pixel with 4 samples, with y up.
std::array<glm::vec2, 4> query_sample_positions() {
  GLuint framebuffer = 0;
  GLuint texture = 0;
  glGenFramebuffers(1, &framebuffer);
  glGenTextures(1, &texture);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glBindTexture(GL_TEXTURE_2D_MULTISAMPLE, texture);
  glTexImage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, 4, GL_RGBA8, 1, 1, GL_TRUE);
  glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0);
  std::array<glm::vec2, 4> positions{};
  for (GLuint i = 0; i < positions.size(); ++i) glGetMultisamplefv(GL_SAMPLE_POSITION, i, &positions[i].x);
  glDeleteFramebuffers(1, &framebuffer);
  glDeleteTextures(1, &texture);
  return positions;
}

TEST_F(TransmissionEdgeTest, OverlappingSquaresMatchPerSampleCompositing) {
  // A square maps the colour behind it to `factor * color + term`.
  struct Square {
    Pose pose;
    glm::vec3 factor;
    glm::vec3 term;
  };
  std::vector<Square> squares;
  Random random(5);
  for (int i = 0; i < 18; ++i) {
    const Pose pose{.position = {0.6 * glm::dvec2(random.in_cube()), 0.1 * i},
                    .rotation = glm::dquat(glm::dvec3(0, 0, 3 * random.in_cube().x)),
                    .scale = glm::dvec3(i == 8 ? 0.2 : 0.5)};
    const glm::vec3 color(0.6 + 0.4 * random.in_cube());
    const float alpha = i == 8 ? 1.0F : 0.3F;
    if (i % 3 == 2) {
      scene.add(panel, make_unlit_material({color, alpha}), pose);
      squares.push_back({pose, glm::vec3(1 - alpha), alpha * color});
    } else {
      glass.color = {color, alpha};
      glass.alpha = i % 6 == 0 ? AlphaMode::blend : AlphaMode::opaque;
      scene.add(panel, glass, pose);
      squares.push_back({pose, i % 6 == 0 ? glm::mix(glm::vec3(1), color, alpha) : color, glm::vec3(0)});
    }
  }
  const std::array<glm::vec2, 4> sample_positions = query_sample_positions();
  draw();
  int compared_count = 0;
  for (int i = 0; i < size.x * size.y; ++i) {
    const glm::ivec2 texel(i % size.x, i / size.x);
    glm::vec3 expected(0);
    bool is_ambiguous = false;
    for (const glm::vec2& offset : sample_positions) {
      const DRay ray = ray_through(camera, glm::dvec2(texel) + glm::dvec2(offset.x, 1 - offset.y), size);
      glm::vec3 color = background;
      for (const auto& [pose, factor, term] : squares) {
        const glm::dvec3 local = glm::abs(glm::inverse(pose.rotation) * (ray.origin - pose.position));
        const double distance = std::max(local.x, local.y) - pose.scale.x;
        // The rasteriser rounds vertices to 1/256 of a pixel.
        is_ambiguous = is_ambiguous || std::abs(distance) < 3e-4;
        if (distance < 0) color = factor * color + term;
      }
      expected += color / 4.0F;
    }
    if (is_ambiguous) continue;
    ++compared_count;
    ASSERT_TRUE(is_near(pixel(texel.x, texel.y), expected)) << texel.x << " " << texel.y;
  }
  EXPECT_GT(compared_count, 0.9 * size.x * size.y);
}

TEST_F(TransmissionEdgeTest, SpritesAreOrderedAtPaneSilhouette) {
  glass.color = {0.5F, 0.3F, 0.8F, 1};
  scene.sky.background = glm::vec3(1);
  scene.add(panel, glass, {.rotation = roll, .scale = glm::dvec3(0.5)});
  // Over white, the frame is the pane's mean transmittance at each pixel.
  const std::vector<glm::vec3> transmittances = draw_colors();
  for (const double z : {-1, 1}) {
    scene.sprites.add(Sprite{.animation = {Flipbook({Image{1, 1, {glm::u8vec4(255)}}})},
                             .position = {0, 0, z},
                             .size = {4, 4},
                             .color = {z < 0, z > 0, 0, 0.5F}});
  }
  std::vector<glm::vec3> expected = transmittances;
  for (glm::vec3& color : expected) color = glm::mix(color * glm::vec3(1, 0.5F, 0.5F), {0, 1, 0}, 0.5F);
  EXPECT_TRUE(draw_and_compare(expected));
  // A blended mesh adds the layer test to the sprites.
  scene.add(panel, make_unlit_material({0, 0, 0, 0.5F}), {.position = {0, 0, 2}, .scale = glm::dvec3(2)});
  for (glm::vec3& color : expected) color *= 0.5F;
  EXPECT_TRUE(draw_and_compare(expected));
}

}  // namespace
}  // namespace orrery::test
