// Image-based lighting, and the material extensions that reflect it.
#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

/// Returns an equirectangular image with `height` rows of the radiance in each direction.
std::shared_ptr<const HdrImage> generate_environment(int height,
                                                     const std::function<glm::vec3(glm::dvec3)>& radiance) {
  HdrImage image{2 * height, height};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const double polar = pi * (y + 0.5) / height;
      const double longitude = pi * ((x + 0.5) / height - 1);
      image.pixels.push_back(radiance(
          {std::sin(polar) * std::cos(longitude), std::cos(polar), std::sin(polar) * std::sin(longitude)}));
    }
  }
  return std::make_shared<const HdrImage>(std::move(image));
}

class EnvironmentTest : public RenderFixture {
 protected:
  EnvironmentTest() {
    size = {33, 33};
    scene.sky = {};
  }

  /// Draws `material` on a plane with the unit `normal`, from the unit direction `view`. Returns its colour.
  glm::vec3 shade_plane(const Material& material, const glm::dvec3& normal, const glm::dvec3& view) {
    const Object object = scene.add(panel, material, {.rotation = look_at(normal, {}).rotation});
    camera = look_at(4.0 * view, {});
    const glm::vec3 color = draw_and_sample({});
    scene.remove(object);
    return color;
  }

  static constexpr glm::dvec3 z_axis{0, 0, 1};
  const Material mirror{.color = glm::vec4(1), .metallic = 1, .roughness = 0};
  const Material lambert{.color = glm::vec4(1), .roughness = 1, .specular = 0};
};

TEST_F(EnvironmentTest, WhiteFurnace) {
  Mesh ball = make_ball(1.4, 24);
  ball.normals = ball.positions;
  for (glm::vec3& normal : ball.normals) normal = glm::normalize(normal);
  const Object object = scene.add(Geometry(ball));
  std::vector<Material> materials;
  for (const float roughness : {0.0F, 0.3F, 0.6F, 1.0F}) {
    materials.push_back({.color = glm::vec4(1), .metallic = 1, .roughness = roughness});
    materials.push_back({.color = glm::vec4(1), .roughness = roughness});
    materials.push_back({.color = glm::vec4(1),
                         .roughness = roughness,
                         .ior = 2,
                         .specular = 0.7F,
                         .clearcoat = 1,
                         .clearcoat_roughness = 1 - roughness,
                         .sheen_color = glm::vec3(1),
                         .sheen_roughness = 0.5F});
  }
  materials.push_back({.color = glm::vec4(1), .transmission = 1});
  const Sky image_sky{.environment = std::make_shared<const HdrImage>(HdrImage{1, 1, {glm::vec3(2)}}),
                      .environment_intensity = 0.25F};
  for (const Sky& sky : {make_uniform_sky(0.5F), image_sky}) {
    scene.sky = sky;
    for (const Material& material : materials) {
      scene.set_material(object, material);
      // Linear 0.5 is 187.5 in sRGB.
      EXPECT_THAT(draw().pixels, testing::Each(testing::Field(&glm::u8vec4::g, testing::AnyOf(187, 188))))
          << &material - materials.data();
    }
  }
  // Without energy compensation, the same metal is visible.
  scene.sky = make_uniform_sky(0.5F);
  renderer.settings.image_based_lighting = false;
  scene.set_material(object, {.color = glm::vec4(1), .metallic = 1, .roughness = 1});
  EXPECT_LT(draw_and_sample({}).g, 0.3);
}

TEST_F(EnvironmentTest, BackgroundMirrorAndDiffuseFollowRotation) {
  Random random(1);
  scene.sky.environment =
      generate_environment(32, [](glm::dvec3 direction) { return 0.5 + 0.4 * direction; });
  for (int trial = 0; trial < 12; ++trial) {
    scene.sky.environment_rotation = trial;
    const glm::dquat to_image = glm::angleAxis(-scene.sky.environment_rotation, glm::dvec3(0, 1, 0));
    const glm::dvec3 normal = trial == 0 ? glm::dvec3(0, 1, 0) : random.direction();
    const glm::dvec3 view = glm::normalize(normal + 0.7 * random.direction());
    EXPECT_TRUE(is_near(shade_plane(mirror, normal, view),
                        0.5 + 0.4 * (to_image * glm::reflect(-view, normal)), 0.025F));
    // The cosine-weighted mean of a direction is two thirds of the normal.
    EXPECT_TRUE(is_near(shade_plane(lambert, normal, view), 0.5 + 0.4 * 2 / 3 * (to_image * normal)));
    EXPECT_TRUE(is_near(draw_and_sample({}), 0.5 - 0.4 * (to_image * view), 0.025F));
  }
}

TEST_F(EnvironmentTest, SmallSunMatchesDirectionalLight) {
  // One pixel of the image is the sun, and is too bright for a half float.
  constexpr int height = 128;
  const double polar = pi * 44.5 / height;
  const double longitude = pi * (180.5 / height - 1);
  const glm::dvec3 sun(std::sin(polar) * std::cos(longitude), std::cos(polar),
                       std::sin(polar) * std::sin(longitude));
  const double solid_angle = std::sin(polar) * (pi / height) * (pi / height);
  const Sky sunlit{.environment = generate_environment(height, [&](glm::dvec3 direction) {
                     return glm::vec3(glm::distance(direction, sun) < 1e-3 ? 100 / solid_angle : 0);
                   })};
  // The prefilter is exact for a view along the normal.
  const Material dark_metal{.color = {0.1F, 0.1F, 0.1F, 1}, .metallic = 1, .roughness = 0.4F};
  renderer.settings.exposure = 0.02F;
  for (const Material& material : {lambert, dark_metal}) {
    for (const double tilt : {0.0, 0.15, 0.4}) {
      const glm::dvec3 normal = glm::normalize(sun + glm::dvec3(tilt, 0, 0));
      scene.sky = sunlit;
      const float from_image = shade_plane(material, normal, normal).r;
      scene.sky = make_uniform_sky(0);
      const Object light = scene.add(Light{.direction = -sun, .intensity = 100, .shadows = false});
      const float from_light = shade_plane(material, normal, normal).r;
      scene.remove(light);
      // A level moves the sun to the centre of a texel, which shows on the flank of the lobe.
      EXPECT_NEAR(from_image / from_light, 1, tilt == 0 ? 0.05 : 0.15) << material.metallic << " " << tilt;
    }
  }
}

TEST_F(EnvironmentTest, GradientMatchesEquivalentImage) {
  const Sky gradient{{0.1F, 0.2F, 0.9F}, {0.9F, 0.8F, 0.1F}, {0.3F, 0, 0}};
  const Sky image{.environment = generate_environment(128, [&](glm::dvec3 direction) {
                    return direction.y < 0
                               ? gradient.ground
                               : glm::mix(gradient.horizon, gradient.zenith, std::sqrt(direction.y));
                  })};
  for (const float roughness : {0.1F, 0.4F, 0.9F}) {
    for (const double y : {-0.5, 0.1, 3.0}) {
      const Material metal{.color = glm::vec4(1), .metallic = 1, .roughness = roughness};
      const glm::dvec3 normal = glm::normalize(glm::dvec3(0, y, 1));
      scene.sky = image;
      const glm::vec3 expected = shade_plane(metal, normal, normal);
      scene.sky = gradient;
      EXPECT_TRUE(is_near(shade_plane(metal, normal, normal), expected));
    }
  }
}

TEST_F(EnvironmentTest, ReflectanceFollowsIorSpecularAndClearcoat) {
  scene.sky = make_uniform_sky(1);
  const Material black{.color = {0, 0, 0, 1}, .roughness = 0};
  Material material = black;
  material.ior = 3;
  EXPECT_TRUE(is_near(shade_plane(material, z_axis, z_axis), glm::vec3(0.25F), 0.004F));
  material.specular_color = {2, 1, 8};
  material.specular_map = make_solid_texture({1, 1, 1, 0.4F});
  material.specular_color_map = make_solid_texture({1, 0, 1, 1});
  EXPECT_TRUE(is_near(shade_plane(material, z_axis, z_axis), {0.2F, 0, 0.4F}, 0.004F));

  material = black;
  material.specular = 0;
  material.clearcoat = 1;
  material.clearcoat_map = make_solid_texture({0.6F, 0, 0, 1});
  for (const double angle : {0.0, 1.0, 1.3}) {
    const double schlick = 0.04 + 0.96 * std::pow(1 - std::cos(angle), 5);
    EXPECT_NEAR(shade_plane(material, z_axis, {std::sin(angle), 0, std::cos(angle)}).r, 0.6 * schlick, 0.004);
  }
}

TEST_F(EnvironmentTest, ClearcoatAndSheenLobesMatchFormulas) {
  scene.sky = make_uniform_sky(0);
  const glm::dvec3 tilted = glm::normalize(glm::dvec3(0.5, 0, 1));
  const Object light = scene.add(Light{.direction = -tilted, .intensity = 1, .shadows = false});
  Material material{.color = {0, 0, 0, 1},
                    .specular = 0,
                    .clearcoat = 1,
                    .clearcoat_roughness = 0.3F,
                    .clearcoat_normal_map = make_normal_map(tilted)};
  // At the peak of the GGX lobe, D is 1 / (pi roughness^4), and the visibility is 1 / 4.
  EXPECT_NEAR(shade_plane(material, z_axis, tilted).r, 0.04 / (4 * pi * std::pow(0.3, 4)), 0.01);

  material = {.color = {0, 0, 0, 1}, .specular = 0, .sheen_color = {1, 0.5F, 0}, .sheen_roughness = 0.5F};
  const double sine = std::sin(1.2);
  const double cosine = std::cos(1.2);
  scene.set_light(light, {.direction = {-sine, 0, -cosine}, .intensity = 5, .shadows = false});
  const double expected = 5 * cosine * (6 * std::pow(sine, 4) / (2 * pi)) / (4 * cosine * (2 - cosine));
  EXPECT_TRUE(is_near(shade_plane(material, z_axis, {sine, 0, cosine}), {expected, expected / 2, 0}));
}

TEST_F(EnvironmentTest, LowLimitsAndInvalidImages) {
  scene.sky = make_uniform_sky(0.2F);
  scene.sky.environment = generate_environment(2, [](glm::dvec3 /*direction*/) { return glm::vec3(0.6F); });
  for (const auto& [limit, expected, message] :
       {std::tuple(100, 0.6F, "shrank the environment"), {40, 0.2F, "left out image-based lighting"}}) {
    set_limits({.texture_size = limit});
    EXPECT_TRUE(is_near(shade_plane(mirror, z_axis, z_axis), glm::vec3(expected)));
    EXPECT_THAT(renderer.take_reductions(), testing::Contains(HasSubstr(message)));
  }
  set_limits({});
  scene.sky.environment = std::make_shared<const HdrImage>(HdrImage{2, 1, {glm::vec3(1)}});
  EXPECT_ERROR(draw(),
               "Sky::environment must be non-empty, with width * height pixels, got 2 x 1 with 1 pixels");
  scene.sky.environment = std::make_shared<const HdrImage>(HdrImage{1, 1, {{0, NAN, 0}}});
  EXPECT_ERROR(draw(), "each pixel of Sky::environment must be in [0, inf)");
}

}  // namespace
}  // namespace orrery::test
