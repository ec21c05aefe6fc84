// The scene-file keys for effects and materials, and the collider overlay.
#include <orrery/engine.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace orrery::test {
namespace {

TEST(SceneAppearance, KeysSetSkySettingsAndMaterial) {
  TemporaryDirectory directory;
  const auto image =
      directory.write_file("sky.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x81");
  const SceneFile file = read_scene(directory.write_file("a.toml", R"(version = 1
[render]
tone_mapper = "agx"
bloom = 0.5
ambient_occlusion = 2
ambient_occlusion_radius = 3
anisotropy = 4
[sky]
horizon = [1, 0, 0]
environment = "sky.hdr"
environment_rotation = 180
fog = { density = 0.25, height = -2, falloff = 0.5 }
[[object]]
sphere = 1
material = { transmission = 0.5, thickness = 2, ior = 1.25, clearcoat = 1, sheen_color = [0, 1, 0], casts_shadows = false }
)"));
  EXPECT_THAT(file.warnings, testing::IsEmpty());
  EXPECT_THAT(file.files, testing::Contains(image));
  const RenderSettings& settings = file.render_settings;
  EXPECT_EQ(std::tuple(settings.tone_mapper, settings.bloom, settings.ambient_occlusion,
                       settings.ambient_occlusion_radius, settings.anisotropy),
            std::tuple(ToneMapper::agx, 0.5F, 2.0F, 3.0F, 4));
  const Sky& sky = file.engine.scene.sky;
  EXPECT_EQ(sky.environment->pixels.at(0), glm::vec3(1, 0.5F, 0.25F));
  EXPECT_DOUBLE_EQ(sky.environment_rotation, std::numbers::pi);
  EXPECT_EQ(std::tuple(sky.fog.density, sky.fog.height, sky.fog.falloff, sky.fog.color),
            std::tuple(0.25F, -2.0, 0.5F, glm::vec3(1, 0, 0)));
  DrawList list;
  list.collect(file.engine.scene, {});
  ASSERT_EQ(list.blended().size(), 1);
  EXPECT_TRUE(**list.blended()[0].material == (Material{.casts_shadows = false,
                                                        .ior = 1.25F,
                                                        .transmission = 0.5F,
                                                        .thickness = 2,
                                                        .clearcoat = 1,
                                                        .sheen_color = {0, 1, 0}}));
}

TEST(SceneAppearance, InvalidValuesNameLine) {
  TemporaryDirectory directory;
  for (const auto& [text, message] : std::initializer_list<std::pair<std::string, const char*>>{
           {"[render]\nbloom = -1", "line 3: bloom must be in"},
           {"[render]\ntone_mapper = 'aces'", "line 3: tone_mapper"},
           {"[sky]\nenvironment = 'a.toml'", "not a Radiance .hdr image"},
           {"[sky]\nfog = { start = 1 }", "line 3: density is missing"},
           {"[sky.fog]\ndensity = 1\nfalloff = -1", "line 4: "},
           {"[[material]]\nname = 'a'\nior = 0.5", "line 4: "}})
    EXPECT_ERROR(read_scene(directory.write_file("a.toml", "version = 1\n" + text)), message);
}

TEST(ColliderOverlay, LinesLieOnEachKindOfShape) {
  Engine engine;
  const Mesh ball = make_ball(1, 6);
  const std::vector<Prop> props{Prop::box({1, 2, 3}),
                                Prop::ball(2),
                                Prop::capsule(1, 2),
                                Prop::cylinder(1, 3),
                                Prop(ball, {}, 2, ColliderKind::hull),
                                Prop(ball, {})};
  for (const Prop& prop : props) {
    const BodyType type = &prop == &props.back() ? BodyType::fixed : BodyType::dynamic;
    const Entity entity = engine.add(prop, {.type = type, .position = {5, 0, 0}});
    engine.show_colliders(true);
    engine.show_colliders(true);
    ASSERT_EQ(engine.scene.drawable_count(), 2);
    DrawList list;
    list.collect(engine.scene, {});
    const auto draw = std::ranges::find_if(
        list.opaque(), [](const DrawList::Draw& d) { return !d.geometry->mesh()->lines.empty(); });
    ASSERT_NE(draw, list.opaque().end());
    EXPECT_EQ((*draw->material)->color.g == 1, type == BodyType::dynamic);
    EXPECT_GE(draw->geometry->mesh()->lines.size(), 12);
    const DSphere bounds = engine.world.collider(entity.body).bounds();
    EXPECT_NEAR(draw->geometry->bounds().radius, bounds.radius, 1e-4);
    std::vector<Body> bodies;
    for (const glm::vec3& position : draw->geometry->mesh()->positions) {
      engine.world.overlap(Shape::sphere(1e-4), {glm::vec4(position, 1) * list.instances()[draw->first]},
                           bodies);
      ASSERT_THAT(bodies, testing::ElementsAre(entity.body)) << &prop - props.data();
    }
    engine.show_colliders(false);
    EXPECT_EQ(engine.scene.drawable_count(), 1);
    engine.remove(entity);
  }
}

}  // namespace
}  // namespace orrery::test
