#include "render/render_fixture.hpp"

namespace orrery::test {
namespace {

using MaterialTest = RenderFixture;

/// Returns the BRDF of glTF 2.0, Appendix B, times the cosine term, for normal `n`, view direction `v` and
/// light direction `l`.
glm::vec3 evaluate_gltf_brdf(const Material& material, const glm::vec3& n, const glm::vec3& v,
                             const glm::vec3& l) {
  const glm::vec3 h = glm::normalize(l + v);
  const glm::vec3 color = material.color;
  const float alpha_squared = std::pow(material.roughness, 4.0F);
  const float n_dot_l = glm::dot(n, l);
  const float n_dot_v = glm::dot(n, v);
  const float n_dot_h = glm::dot(n, h);
  const float d =
      alpha_squared / (static_cast<float>(pi) * std::pow(n_dot_h * n_dot_h * (alpha_squared - 1) + 1, 2.0F));
  const float visibility =
      0.5F / (n_dot_v * std::sqrt(alpha_squared + (1 - alpha_squared) * n_dot_l * n_dot_l) +
              n_dot_l * std::sqrt(alpha_squared + (1 - alpha_squared) * n_dot_v * n_dot_v));
  const float f = std::pow(1 - glm::dot(v, h), 5.0F);
  const glm::vec3 dielectric =
      glm::mix(color / static_cast<float>(pi), glm::vec3(d * visibility), 0.04F + 0.96F * f);
  return n_dot_l * glm::mix(dielectric, d * visibility * (color + (1.0F - color) * f), material.metallic);
}

TEST_F(MaterialTest, BrdfMatchesGltf) {
  Random random(1);
  const Object object = scene.add(panel);
  const Object light = scene.add(Light{});
  for (int trial = 0; trial < 40; ++trial) {
    const Material material{.color = {0.5 + 0.4 * random.in_cube(), 1},
                            .metallic = static_cast<float>(trial % 3) / 2,
                            .roughness = static_cast<float>(random.uniform(0.4, 1))};
    const glm::dvec3 l = glm::normalize(random.in_sphere() + glm::dvec3(0, 0, 1));
    const glm::dvec3 v = glm::normalize(random.in_sphere() + glm::dvec3(0, 0, 1.2));
    scene.set_material(object, material);
    scene.set_light(light, {.direction = -l, .intensity = 1.5F});
    camera = look_at(5.0 * v, {});
    draw();
    EXPECT_TRUE(is_near(sample({}), glm::min(1.5F * evaluate_gltf_brdf(material, {0, 0, 1}, v, l), 1.0F)))
        << trial;
  }
}

TEST_F(MaterialTest, UniformSkyOcclusionAndToneMapping) {
  scene.sky = {glm::vec3(0.5F), glm::vec3(0.5F), glm::vec3(0.5F)};
  const Object object = scene.add(panel, {.color = {1, 0.5F, 0.2F, 1}, .metallic = 1, .roughness = 0.1F});
  draw();
  EXPECT_TRUE(is_near(sample({}), {0.5F, 0.25F, 0.1F}, 0.03F));
  EXPECT_TRUE(is_near(pixel(0, 0), glm::vec3(0.5F)));
  scene.set_material(
      object,
      {.color = {1, 1, 1, 1}, .occlusion_map = make_solid_texture({0, 1, 1, 1}), .occlusion_strength = 0.5F});
  draw();
  EXPECT_TRUE(is_near(sample({}), glm::vec3(0.25F)));

  scene.sky = scene.sky.dimmed(0);
  renderer.settings = {.exposure = 2, .samples = 1};
  scene.set_material(object,
                     {.emissive = {2.02F, 1.02F, 0.52F}, .emissive_map = make_solid_texture({1, 1, 1, 1})});
  draw();
  EXPECT_TRUE(is_near(sample({}), {0.983F, 0.645F, 0.476F}));  // The published curve at (4.04, 2.04, 1.04).
}

TEST_F(MaterialTest, MapOrientationAndColorSpace) {
  const Texture marked_quadrant = generate_texture(
      16, [](glm::vec2 uv) { return glm::vec4(uv.x < 0.5F && uv.y < 0.5F ? 0.5F : 1, 1, 1, 1); });
  Mesh mesh = make_square();
  mesh.colors.assign(4, {1, 0.5F, 1, 1});
  mesh.second_uvs = {{1, 0}, {0, 0}, {0, 1}, {1, 1}};
  Material material{.color = {1, 1, 0.25F, 1}, .color_map = marked_quadrant, .unlit = true};
  const Object object = scene.add(Geometry(mesh), material);
  draw();
  EXPECT_TRUE(is_near(sample({-0.5, 0.5, 0}), {0.216F, 0.5F, 0.25F}));
  EXPECT_TRUE(is_near(sample({0.5, -0.5, 0}), {1, 0.5F, 0.25F}));
  material.color_map.uv_set = 1;
  scene.set_material(object, material);
  draw();
  EXPECT_NEAR(sample({0.5, -0.5, 0}).r, 0.216, 0.01);
}

TEST_F(MaterialTest, SamplersWrapAndFilter) {
  Material material{.color = glm::vec4(1),
                    .color_map = generate_texture(
                        2, [](glm::vec2 uv) { return glm::vec4(glm::vec3(std::round(uv.x)), 1); }),
                    .unlit = true};
  material.color_map.transform = {2, 0, 0, 1, 0, 0};
  material.color_map.sampler.magnify = Sampler::Filter::nearest;
  const Object object = scene.add(panel);
  for (const auto& [wrap, third, fourth] : {std::tuple(Sampler::Wrap::repeat, 0, 1),
                                            {Sampler::Wrap::mirror, 1, 0},
                                            {Sampler::Wrap::clamp, 1, 1}}) {
    material.color_map.sampler.wrap_u = wrap;
    scene.set_material(object, material);
    draw();
    EXPECT_EQ(sample({0.1, 0, 0}).r, third);
    EXPECT_EQ(sample({0.9, 0, 0}).r, fourth);
  }
  // The pattern is far smaller than a pixel, so mipmapping must give its mean in linear space.
  material.color_map = {material.color_map.image, {}, 0, glm::mat3x2(1234.5F)};
  scene.set_material(object, material);
  draw();
  for (int x = 50; x < 70; ++x) EXPECT_NEAR(pixel(x, 64).r, 0.5, 0.01);
}

TEST_F(MaterialTest, AlphaMaskAndSortedLinearBlending) {
  const auto make_blended_material = [](const glm::vec4& color) {
    return Material{.color = color, .alpha = AlphaMode::blend, .unlit = true};
  };
  scene.add(panel, make_blended_material({1, 0, 0, 0.5F}), {.position = {0, 0, 1}});
  scene.add(panel, make_blended_material({0, 1, 0, 0.5F}), {.position = {0, 0, 0.5}});
  const Texture fading = generate_texture(16, [](glm::vec2 uv) { return glm::vec4(0, 0, 1, uv.x); });
  scene.add(panel, {.color = glm::vec4(1),
                    .color_map = fading,
                    .alpha = AlphaMode::mask,
                    .alpha_cutoff = 0.75F,
                    .unlit = true});
  draw();
  EXPECT_TRUE(is_near(sample({0.3, 0, 0}), {0.5F, 0.25F, 0}));
  EXPECT_TRUE(is_near(sample({0.7, 0, 0}), {0.5F, 0.25F, 0.25F}));
  EXPECT_TRUE(std::ranges::all_of(rendered.pixels, [](const glm::u8vec4& p) { return p.a == 255; }));
}

TEST_F(MaterialTest, OrthographicBlendingSortsByDepth) {
  camera.orthographic_height = 4;
  scene.add(panel, {.color = {1, 0, 0, 0.5F}, .alpha = AlphaMode::blend, .unlit = true},
            {.position = {1.5, 0, 0.1}});
  scene.add(panel, {.color = {0, 1, 0, 0.5F}, .alpha = AlphaMode::blend, .unlit = true});
  draw();
  EXPECT_TRUE(is_near(sample({0.75, 0, 0}), {0.5F, 0.25F, 0}));
}

TEST_F(MaterialTest, BackFacesRequireDoubleSided) {
  scene.add(Light{.direction = {0, 0, -1}});
  const Object object = scene.add(panel);
  const float front = draw_and_sample({}).r;
  scene.set_pose(object, {.rotation = {0, 0, 1, 0}});
  EXPECT_EQ(draw_and_sample({}).r, 0);
  scene.set_material(object, {.double_sided = true});
  EXPECT_NEAR(draw_and_sample({}).r, front, 0.01);
}

TEST_F(MaterialTest, MultisampleResolveIsLinear) {
  camera.orthographic_height = 129;
  scene.add(panel, {.color = glm::vec4(1), .unlit = true}, {.scale = glm::dvec3(20)});
  renderer.settings.samples = 4;
  draw();
  EXPECT_NEAR(pixel(84, 64).r, 0.5, 0.01);
}

TEST_F(MaterialTest, VertexColorsUseCentroidSampling) {
  camera.orthographic_height = 129;
  Mesh strip = make_square();
  strip.colors = {{0.2F, 0, 0, 1}, {0.2F, 0, 0, 1}, {0.1F, 0, 0, 1}, {0.1F, 0, 0, 1}};
  // The strip covers one sample of each pixel, which is 1/8 or 3/8 of a pixel above the centre.
  scene.add(Geometry(strip), {.color = glm::vec4(1), .unlit = true},
            {.position = {0, 0.375, 0}, .scale = {20, 0.02, 1}});
  renderer.settings.samples = 4;
  draw();
  EXPECT_NEAR(pixel(64, 64).r, 0.15 / 4, 0.01);
}

TEST_F(MaterialTest, SrgbEncodingRoundTrips) {
  size = {256, 1};
  camera.orthographic_height = 1;
  scene.add(panel,
            {.color = glm::vec4(1),
             .unlit = true,
             .shader = std::make_shared<const Shader>(Shader{R"(void shade(inout Surface s) {
  float stored = floor(gl_FragCoord.x) / 255.0;
  s.color.r = stored < 0.04045 ? stored / 12.92 : pow((stored + 0.055) / 1.055, 2.4);
})"})},
            {.scale = glm::dvec3(200)});
  draw();
  // OpenGL allows a GPU's sRGB conversion to be off by one.
  for (int x = 0; x < size.x; ++x) EXPECT_NEAR(rendered.at(x, 0).r, x, renderer.device().software ? 0 : 1);
}

TEST_F(MaterialTest, ZeroNormalsAndTangentsAreLit) {
  scene.sky = {glm::vec3(0.5F), glm::vec3(0.5F), glm::vec3(0.5F)};
  scene.add(Light{.direction = {0, 0, -1}, .intensity = 1});
  const Material material{.roughness = 1, .normal_map = make_normal_map({0, 0, 1})};
  const auto shade_mesh = [&](const Mesh& mesh) {
    const Object object = scene.add(Geometry(mesh), material);
    draw();
    scene.remove(object);
    return sample({});
  };
  Mesh mesh = make_square();
  const glm::vec3 expected = shade_mesh(mesh);
  mesh.tangents.assign(4, {0, 0, 0, 1});
  EXPECT_TRUE(is_near(shade_mesh(mesh), expected));
  mesh.normals.assign(4, glm::vec3(0));
  EXPECT_TRUE(is_near(shade_mesh(mesh), 0.5F * glm::vec3(material.color), 0.1F));
}

TEST_F(MaterialTest, NegativeScalePreservesFacing) {
  scene.add(Light{.direction = {0.3, -0.5, -1}, .shadows = false});
  const Material bumpy{.normal_map = make_normal_map({0, 0.5F, 1})};
  Mesh mesh = make_box({1, 1, 1});
  add_box_uvs(mesh);
  const Geometry box(mesh);
  scene.add(box, bumpy, {.position = {-1, 0, 0}});
  const Object mirrored_box = scene.add(box, bumpy, {.position = {1, 0, 0}});
  const Image expected = draw();
  for (const glm::dvec3 scale : {glm::dvec3(-1, 1, 1), glm::dvec3(1, 1, -1), glm::dvec3(-1, 1, -1)}) {
    scene.set_pose(mirrored_box, {.position = {1, 0, 0}, .scale = scale});
    EXPECT_GT(compute_psnr(draw(), expected), 45);
  }
}

TEST_F(MaterialTest, NormalsUnderNonUniformScale) {
  scene.add(Light{.direction = {-1, 0, 0}, .intensity = 2, .shadows = false});
  const Material matte{.roughness = 1};
  const Object stretch = scene.add_group({.scale = {1, 1, 3}});
  scene.add(panel, matte, {.rotation = glm::angleAxis(pi / 4, glm::dvec3(0, 1, 0))}, stretch);
  draw();
  EXPECT_TRUE(is_near(sample({}), 2.0F * evaluate_gltf_brdf(matte, glm::normalize(glm::vec3(3, 0, 1)),
                                                            {0, 0, 1}, {1, 0, 0})));
}

/// Tests of normal mapping and parallax mapping.
class SurfaceDetailTest : public RenderFixture {
 protected:
  /// Draws a square whose UVs are mirrored on each axis where `flip` is -1. The maps are mirrored to match,
  /// so every `flip` should give the same image.
  const Image& draw_with(const glm::vec2& flip, bool stored_tangents, Parallax parallax) {
    const auto mirror_uv = [&](glm::vec2 uv) { return 0.5F + flip * (uv - 0.5F); };
    const Material material{
        .color_map = generate_texture(
            64, [&](glm::vec2 uv) { return glm::vec4(glm::fract(3.0F * mirror_uv(uv)), 1, 1); }),
        .normal_map = make_normal_map({flip * glm::vec2(0.5F, 0.3F), 1}),
        .height_map =
            generate_texture(64, [&](glm::vec2 uv) { return glm::vec4(mirror_uv(uv).x * mirror_uv(uv).y); }),
        .height_scale = 0.1F,
        .parallax = parallax};
    Mesh mesh = make_square();
    for (glm::vec2& uv : mesh.uvs) uv = mirror_uv(uv);
    if (stored_tangents) mesh.tangents.assign(4, {flip.x, 0, 0, flip.x * flip.y});
    const Object object = scene.add(Geometry(mesh), material);
    draw();
    scene.remove(object);
    return rendered;
  }
};

TEST_F(SurfaceDetailTest, InvariantUnderMirroredUvs) {
  camera = look_at({2, 1.5, 3}, {});
  scene.add(Light{.direction = {-1, -0.5, -0.6}});
  for (const Parallax parallax : {Parallax::offset, Parallax::occlusion}) {
    const Image unmirrored = draw_with({1, 1}, false, parallax);
    for (const glm::vec2 flip : {glm::vec2(-1, 1), glm::vec2(1, -1), glm::vec2(-1, -1)}) {
      for (const bool stored : {false, true})
        EXPECT_GT(compute_psnr(draw_with(flip, stored, parallax), unmirrored), 40);
    }
  }
}

TEST_F(SurfaceDetailTest, NormalMapAxesAreRightAndUp) {
  const glm::vec3 normal = glm::normalize(glm::vec3(0.4F, 0.6F, 1));
  const glm::vec3 l = glm::normalize(glm::vec3(1, 2, 1));
  const Material material{.roughness = 1, .normal_map = make_normal_map(normal)};
  scene.add(panel, material);
  scene.add(Light{.direction = -l});
  draw();
  EXPECT_TRUE(is_near(sample({}), 3.0F * evaluate_gltf_brdf(material, normal, {0, 0, 1}, l)));
}

TEST_F(SurfaceDetailTest, NormalMapFollowsUvTransform) {
  scene.add(Light{.direction = {-1, -0.4, -0.6}});
  const auto shade_mesh = [&](const Mesh& mesh, const glm::mat3x2& transform) {
    Material material{.roughness = 1, .normal_map = make_normal_map({0.5F, 0.2F, 1})};
    material.normal_map.transform = transform;
    const Object object = scene.add(Geometry(mesh), material);
    draw();
    scene.remove(object);
    return sample({});
  };
  for (const glm::mat3x2& transform : {glm::mat3x2(-1, 0, 0, 1, 0, 0), glm::mat3x2(3, 0, 0, -2, 0, 1),
                                       glm::mat3x2(0, 2, -2, 0, 0, 0), glm::mat3x2(3, 4, 4, -3, 0, 0)}) {
    Mesh baked = make_square();
    for (glm::vec2& uv : baked.uvs) uv = transform * glm::vec3(uv, 1);
    const glm::vec3 expected = shade_mesh(baked, glm::mat3x2(1));
    EXPECT_TRUE(is_near(shade_mesh(make_square(), transform), expected));
  }
}

TEST_F(SurfaceDetailTest, ParallaxMatchesDisplacedGeometry) {
  camera = look_at({1.5, 1, 2.5}, {});
  camera.field_of_view = 0.25;
  const Texture rings =
      generate_texture(128, [](glm::vec2 uv) { return glm::vec4(0.5F + 0.5F * glm::sin(25.0F * uv), 0, 1); });
  const Pose stretched{.scale = {1.5, 1, 1}};
  const Object object = scene.add(panel, {.color_map = rings, .unlit = true}, stretched);
  const Image flat = draw();
  scene.set_pose(object, {.position = {0, 0, -0.6 * 0.05 * 3}, .scale = stretched.scale});
  const Image displaced = draw();
  ASSERT_LT(compute_psnr(flat, displaced), 25);
  scene.set_pose(object, stretched);
  for (const Parallax parallax : {Parallax::offset, Parallax::occlusion}) {
    scene.set_material(object, {.color_map = rings,
                                .height_map = make_solid_texture(glm::vec4(0.4F)),
                                .height_scale = 0.05F,
                                .parallax = parallax,
                                .unlit = true});
    EXPECT_GT(compute_psnr(draw(), displaced), 45);
  }
}

TEST_F(SurfaceDetailTest, ParallaxOcclusionHidesTexelsBehindRidge) {
  camera = look_at({4, 0, 4}, {});
  const auto ridge = [](glm::vec2 uv) { return glm::vec4(std::abs(uv.x - 0.5F) < 0.05F ? 1 : 0); };
  scene.add(panel, {.color = glm::vec4(1),
                    .color_map = generate_texture(
                        256, [](glm::vec2 uv) { return glm::vec4(std::abs(uv.x - 0.4F) < 0.04F ? 1 : 0); }),
                    .height_map = generate_texture(256, ridge),
                    .height_scale = 0.15F,
                    .unlit = true});
  draw();
  for (int x = 0; x < size.x; ++x) EXPECT_LT(pixel(x, 64).r, 0.05) << x;
}

TEST_F(SurfaceDetailTest, ParallaxOcclusionEdgesAreAntialiased) {
  camera = look_at({4, 0, 4}, {});
  camera.rotation *= glm::angleAxis(0.1, glm::dvec3(0, 0, 1));
  camera.field_of_view = 0.3;
  // From this camera the ridge occludes its far slope, where the colour map has its edge.
  const auto ridge = [](glm::vec2 uv) { return std::max(1 - std::pow((uv.x - 0.5F) / 0.06F, 2.0F), 0.0F); };
  scene.add(panel,
            {.color = glm::vec4(1),
             .color_map = generate_texture(256, [](glm::vec2 uv) { return glm::vec4(uv.x > 0.44F ? 1 : 0); }),
             .height_map = generate_texture(256, [&](glm::vec2 uv) { return glm::vec4(ridge(uv)); }),
             .height_scale = 0.1F,
             .unlit = true});
  const auto count_intermediate_pixels = [&](int samples) {
    renderer.settings.samples = samples;
    draw();
    int count = 0;
    for (int y = 34; y < 94; ++y) {
      for (int x = 50; x < 80; ++x) count += std::abs(pixel(x, y).r - 0.5F) < 0.45F ? 1 : 0;
    }
    return count;
  };
  EXPECT_EQ(count_intermediate_pixels(1), 0);
  const int smoothed = count_intermediate_pixels(4);
  EXPECT_GT(smoothed, 40);
  EXPECT_LT(smoothed, 150);
}

}  // namespace
}  // namespace orrery::test
