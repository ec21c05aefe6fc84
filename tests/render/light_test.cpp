#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

using enum Light::Type;

class LightTest : public RenderFixture {
 protected:
  LightTest() { camera = look_at({0, 9, 5}, {}); }

  /// Returns the largest difference in any colour channel between the images `a` and `b`.
  static int compute_max_difference(const Image& a, const Image& b) {
    int max_difference = 0;
    for (std::size_t i = 0; i < a.pixels.size(); ++i) {
      for (int c = 0; c < 3; ++c)
        max_difference = std::max(max_difference, std::abs(a.pixels[i][c] - b.pixels[i][c]));
    }
    return max_difference;
  }

  Image draw_without_shadows() {
    const int original_size = std::exchange(renderer.settings.shadow_size, 0);
    Image image = draw();
    renderer.settings.shadow_size = original_size;
    return image;
  }

  Object ground = scene.add(panel, {.roughness = 1}, make_floor_pose(40));
};

TEST_F(LightTest, AttenuationMatchesGltf) {
  const Object light = scene.add(Light{.intensity = 2});
  const glm::vec3 two_lux = draw_and_sample({});
  scene.set_light(light, {.type = point, .position = {0, 3, 0}, .intensity = 18});
  EXPECT_TRUE(is_near(draw_and_sample({}), two_lux));
  scene.set_light(light, {.type = point, .position = {0, 3, 0}, .intensity = 18, .range = 4});
  EXPECT_TRUE(is_near(draw_and_sample({}), two_lux * (1 - std::pow(0.75F, 4.0F))));
  EXPECT_EQ(sample({2.8, 0, 0}).r, 0);
  scene.set_light(light, {.type = spot,
                          .position = {0, 3, 0},
                          .direction = {std::sin(0.4), -std::cos(0.4), 0},
                          .intensity = 18,
                          .inner_angle = 0.2F,
                          .outer_angle = 0.6F});
  const float cone_fraction = (std::cos(0.4F) - std::cos(0.6F)) / (std::cos(0.2F) - std::cos(0.6F));
  EXPECT_TRUE(is_near(draw_and_sample({}), two_lux * cone_fraction * cone_fraction));
  EXPECT_EQ(sample({-0.8, 0, 0}).r, 0);
}

TEST_F(LightTest, ClusteredLightsMatchBruteForceSum) {
  Random random(1);
  scene.set_material(ground, {.color = glm::vec4(1), .roughness = 1});
  std::vector<Light> lights;
  while (lights.size() < 1000) {
    const glm::dvec3 position = random.in_cube() * glm::dvec3(20, 0.4, 20) + glm::dvec3(0, 1, 0);
    scene.add(lights.emplace_back(Light{.type = lights.size() % 3 == 0 ? spot : point,
                                        .position = position,
                                        .direction = random.direction(),
                                        .intensity = 0.3F,
                                        .range = static_cast<float>(random.uniform(1, 4)),
                                        .inner_angle = 0.3F,
                                        .outer_angle = static_cast<float>(random.uniform(0.4, 1.5))}));
  }
  for (const double height : {0.0, 12.0}) {
    camera = look_at({3, 4, 7}, {});
    camera.orthographic_height = height;
    camera.z_near = height > 0 ? -20 : 0.1;
    draw();
    EXPECT_GT(stats.lights, 100);
    for (int trial = 0; trial < 400; ++trial) {
      const glm::ivec2 texel(random.index(size.x), 30 + random.index(size.y - 30));
      const DRay ray = ray_through(camera, glm::dvec2(texel) + 0.5, size);
      const glm::dvec3 position = ray.at(-ray.origin.y / ray.direction.y);
      const glm::dvec3 to_eye = -ray.direction;
      double sum = 0;
      for (const Light& light : lights) {
        const double distance = glm::distance(light.position, position);
        const glm::dvec3 to_light = (light.position - position) / distance;
        const double cone = (glm::dot(-to_light, light.direction) - std::cos(light.outer_angle)) /
                            (std::cos(0.3) - std::cos(light.outer_angle));
        const double fresnel =
            0.04 + 0.96 * std::pow(1 - glm::dot(to_eye, glm::normalize(to_light + to_eye)), 5);
        sum += light.intensity * std::max(1 - std::pow(distance / light.range, 4), 0.0) /
               (distance * distance) * to_light.y / pi *
               (light.type == spot ? std::pow(std::clamp(cone, 0.0, 1.0), 2) : 1) *
               (1 - fresnel + fresnel / (2 * (to_light.y + to_eye.y)));
      }
      ASSERT_NEAR(pixel(texel.x, texel.y).r, std::min(sum, 1.0), 0.002 + 0.02 * sum)
          << texel.x << " " << texel.y;
    }
  }
  // A low buffer limit selects a coarser cluster grid, which must give the same image.
  const Image expected = rendered;
  set_limits({.buffer_texels = 3500});
  EXPECT_LE(compute_max_difference(draw(), expected), 1);
  EXPECT_THAT(renderer.take_reductions(), testing::IsEmpty());
}

TEST_F(LightTest, ShadowsMatchRayCasts) {
  Random random(2);
  for (int i = 0; i < 14; ++i)
    scene.add(
        cube, {},
        {glm::dvec3(0, 1, 0) + random.in_cube() * glm::dvec3(4, 0.6, 4), random.rotation(), glm::dvec3(0.7)});
  const Light local_light{.type = point,
                          .position = {0.3, 2.6, 0.2},
                          .direction = {0.2, -1, 0},
                          .intensity = 20,
                          .shadows = true};
  std::array lights{Light{.direction = {1, -1, 0.4}, .intensity = 1},
                    Light{.direction = {1, -1, 0.4}, .intensity = 1}, local_light, local_light, local_light};
  lights[3].type = lights[4].type = spot;
  lights[3].outer_angle = 0.95F;
  lights[4].outer_angle = 1.4F;
  renderer.settings.shadow_size = 2048;
  for (std::size_t light_index = 0; light_index < lights.size(); ++light_index) {
    const Light& light = lights[light_index];
    const Object group = scene.add_group();
    scene.add(light, group);
    if (light_index == 1)
      scene.add(Light{.color = {0, 1, 0}}, group);  // Brighter, so it becomes the main light.
    const Image unshadowed = draw_without_shadows();
    draw();
    std::array<int, 2> counts{};
    for (int trial = 0; trial < 1500; ++trial) {
      const glm::ivec2 texel(random.index(size.x), random.index(size.y));
      const Pick hit = scene.pick(ray_through(camera, glm::dvec2(texel) + 0.5, size)).value_or(Pick());
      if (hit.object != ground || unshadowed.at(texel.x, texel.y).r < 20) continue;
      int blocked = 0;
      for (int step = 0; step < 32; ++step) {
        const glm::dvec3 origin =
            hit.point + glm::dvec3(0.25 * std::cos(step * pi / 16), 1e-3, 0.25 * std::sin(step * pi / 16));
        blocked += scene.pick(light.type == directional ? DRay{origin, -light.direction}
                                                        : DRay{origin, light.position - origin, 1})
                       ? 1
                       : 0;
      }
      // Skip points near a shadow edge, where only some of the 32 rays are blocked.
      if (blocked % 32 != 0) continue;
      ++counts[blocked / 32];
      ASSERT_NEAR(rendered.at(texel.x, texel.y).r, blocked == 0 ? unshadowed.at(texel.x, texel.y).r : 0, 2)
          << light_index << ": " << texel.x << " " << texel.y;
    }
    EXPECT_GT(std::min(counts[0], counts[1]), 5) << light_index;
    scene.remove(group);
  }
}

TEST_F(LightTest, OffscreenCasterCastsShadow) {
  scene.add(Light{.direction = {1, -0.05, 0}, .intensity = 30});
  scene.add(cube, {}, {.position = {-400, 20, 0}, .scale = glm::dvec3(2)});
  draw();
  EXPECT_EQ(stats.visible, 1);
  EXPECT_EQ(sample({}).r, 0);
  EXPECT_GT(sample({0, 0, 2.5}).r, 0.2);
}

TEST_F(LightTest, ShadowsRespectAlphaMaskAndCastsShadows) {
  scene.add(Light{.direction = {1, -1, 0}});
  Material leaf{.color_map = generate_texture(16, [](glm::vec2 uv) { return glm::vec4(std::round(uv.x)); }),
                .alpha = AlphaMode::mask};
  const Object roof = scene.add(panel, leaf, {{-3, 3, 0}, make_floor_pose(1).rotation});
  draw();
  EXPECT_GT(sample({-0.5, 0, 0}).r, 0.3);
  EXPECT_EQ(sample({0.5, 0, 0}).r, 0);
  leaf.casts_shadows = false;
  scene.set_material(roof, leaf);
  EXPECT_GT(draw_and_sample({0.5, 0, 0}).r, 0.3);
}

TEST_F(LightTest, NoShadowAcneOrPeterPanning) {
  scene.set_material(ground, {.normal_map = generate_texture(64, [](glm::vec2 uv) {
                                return glm::vec4(0.5F + 0.2F * glm::sin(200.0F * uv), 0.95F, 1);
                              })});
  const Object light = scene.add(Light{});
  for (const double slope : {0.01, 0.05, 0.3, 1.0, 30.0}) {
    for (const Light::Type type : {directional, point}) {
      scene.set_light(light, {.type = type,
                              .position = {-6, 6 * std::min(slope, 1.0), 0},
                              .direction = {1, -slope, 0.3},
                              .intensity = type == point ? 100.0F : 5,
                              .shadows = true});
      const Image unshadowed = draw_without_shadows();
      EXPECT_LE(compute_max_difference(draw(), unshadowed), 1) << slope;
    }
  }
  scene.set_light(light, {.direction = {1, -0.15, 0}, .intensity = 5});
  scene.add(cube, {}, {.position = {-0.5, 0.5, 0}});
  camera = look_at({1, 1.5, 0.01}, {});
  draw();
  for (const double wall_distance : {0.02, 0.05, 0.2}) EXPECT_EQ(sample({wall_distance, 0, 0}).r, 0);
}

TEST_F(LightTest, LodsDoNotSelfShadow) {
  scene.remove(ground);
  Mesh sphere = make_ball(1, 64);
  sphere.normals = sphere.positions;
  scene.add(Geometry(sphere));
  scene.add(Light{.direction = {0, 0, -1}});
  for (const double distance : {3.0, 10.0, 40.0}) {
    camera = look_at({0, 0, distance}, {});
    const Image unshadowed = draw_without_shadows();
    EXPECT_GT(compute_psnr(draw(), unshadowed), 50) << distance;
  }
}

TEST_F(LightTest, ShadowsAreStableUnderCameraMotion) {
  scene.add(Light{.direction = {1, -1, 0.37}});
  scene.add(cube, {}, {{-2, 2, -0.7}, {1, 0.3, 0.5, 0.1}});
  renderer.settings.shadow_size = 128;
  camera = look_at({0, 1, 0}, {});
  camera.orthographic_height = size.y / 32.0;
  const Image first = draw();
  ASSERT_GT(compute_max_difference(first, draw_without_shadows()), 100);
  for (int pixels = 1; pixels < 8; ++pixels) {
    camera.position.x = pixels / 32.0;
    draw();
    for (int y = 0; y < 120; ++y) {
      for (int x = 0; x < 120; ++x) ASSERT_NEAR(rendered.at(x, y).r, first.at(x + pixels, y).r, 2);
    }
  }
  // Rolling the camera must not change the centre pixel, which lies in the penumbra.
  camera.orthographic_height = 0;
  camera.position = {0, 1, 3};
  const auto sample_center = [&](double x, double roll) {
    camera.rotation =
        look_at(camera.position, {x, 0, 0}).rotation * glm::angleAxis(roll, glm::dvec3(0, 0, 1));
    return draw().at(64, 64).r;
  };
  double edge = 0;
  while (sample_center(edge, 0) < 60) edge += 0.01;
  const int value = sample_center(edge, 0);
  for (const double roll : {0.3, 0.8, 2.0}) EXPECT_NEAR(sample_center(edge, roll), value, 2);
}

}  // namespace
}  // namespace orrery::test
