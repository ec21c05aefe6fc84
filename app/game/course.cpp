#include "game.hpp"
#include "textures.hpp"

#include <random>

namespace orrery::game {
namespace {

constexpr BodyType fixed = BodyType::fixed;

/// Returns a five-sided cone of height 1. Its vertex colours contain the sunlight and darken toward the base,
/// because lighting thousands of trees would take a fifth of a frame in software.
Mesh make_tree_mesh() {
  constexpr std::uint32_t side_count = 5;
  Mesh mesh{{{0, 1, 0}}, {}};
  mesh.colors.emplace_back(1.3F, 1.1F, 0.7F, 1);
  for (std::uint32_t side = 0; side < side_count; ++side) {
    const double angle = glm::two_pi<double>() * side / side_count;
    const glm::vec3 outward(std::sin(angle), 0, std::cos(angle));
    mesh.positions.emplace_back(0.28F * outward);
    const float sunlight = std::max(outward.x, 0.0F);
    mesh.colors.emplace_back(glm::vec3(0.03F, 0.06F, 0.15F) + sunlight * glm::vec3(1.1F, 0.7F, 0.2F), 1);
    mesh.triangles.emplace_back(0, 1 + side, 1 + (side + 1) % side_count);
  }
  return mesh;
}

/// Adds a slab on a pier. `top_center` is the centre of its upper face and `size` its extent in x and z.
/// `has_wall` selects a low wall along its -x and +x sides.
void add_platform(Engine& engine, const GameAssets& assets, const glm::dvec3& top_center,
                  const glm::dvec2& size, const glm::bvec2& has_wall) {
  engine.add(Prop::box({size.x, 0.6, size.y}, assets.paving, 3),
             {.type = fixed, .position = top_center - glm::dvec3(0, 0.3, 0), .friction = 1});
  Material pier = assets.bricks;
  pier.height_map = pier.normal_map = {};
  engine.place(Prop::box({size.x - 1, 9, size.y - 1}, pier, 3), {top_center - glm::dvec3(0, 5.1, 0)});
  const Prop wall = Prop::box({0.5, 0.75, size.y}, assets.bricks, 2);
  for (const int side : {0, 1}) {
    if (has_wall[side])
      engine.add(wall, {.type = fixed,
                        .position = top_center + glm::dvec3((side - 0.5) * (size.x - 0.5), 0.375, 0)});
  }
}

/// Adds a pillar with a crackling flame and a point light of the given `color`.
void add_brazier(Engine& engine, const GameAssets& assets, const glm::dvec3& base, const glm::vec3& color) {
  engine.add(Prop::box({0.7, 1.7, 0.7}, assets.bricks, 2),
             {.type = fixed, .position = base + glm::dvec3(0, 0.85, 0)});
  const Entity bowl = engine.place(assets.bowl, {base + glm::dvec3(0, 1.8, 0)});
  // Different pitches keep the loops of several braziers out of phase.
  engine.play(assets.sounds.fire, bowl.object,
              {.pitch = 1 + 0.15 * std::sin(base.x + base.z), .loop = true, .reference_distance = 1.5});
  Emitter flame = Emitter::fire(base + glm::dvec3(0, 2.1, 0), 0.8F);
  flame.animation.additive = 1;
  flame.color = {1.3F * color + 0.08F, 1};
  flame.end_color = {color * color, 0};
  engine.scene.sprites.add(flame);
  engine.scene.add(Light{.type = Light::Type::point,
                         .position = base + glm::dvec3(0, 2.5, 0),
                         .color = color,
                         .intensity = 42,
                         .range = 5.5F});
}

/// Adds a triangular stack of crates, with `row_count` crates in the bottom row.
void add_crate_stack(Engine& engine, const GameAssets& assets, const glm::dvec3& base, int row_count) {
  for (int row = 0; row < row_count; ++row) {
    for (int i = 0; i < row_count - row; ++i)
      engine.add(assets.crate,
                 {.position = base + 0.6 * glm::dvec3(1.06 * (i - (row_count - row - 1) / 2.0), row + 0.5, 0),
                  .density = 40});
  }
}

/// Adds the sky, the directional light, the backdrops, the ground and the forest. None of them collides.
void add_landscape(Scene& scene, const GameAssets& assets) {
  scene.sky = {.zenith = zenith_color,
               .horizon = 0.8F * horizon_color,
               .ground = haze_color,
               .environment = assets.sky,
               .fog = {.density = 0.026F, .color = haze_color, .start = 14, .height = -8, .falloff = 0.2F}};
  // The light is higher than the sun in the sky, whose shadows would cover the course.
  scene.add(Light{
      .direction = -sun_direction - glm::vec3(0.5F, 0.35F, 0.2F), .color = {1, 0.66F, 0.4F}, .intensity = 4});
  scene.backdrops = {{assets.mountain_layers[0], {0.0006F, 0}, 0.2F, {0, -0.01F}},
                     {assets.mountain_layers[1], {0.002F, 0}, 0.17F, {0.3F, -0.06F}}};
  scene.add(Geometry(make_box({190, 1, 230})),
            {.color = {0.012F, 0.022F, 0.035F, 1}, .unlit = true, .casts_shadows = false}, {{0, -10, -50}});
  std::minstd_rand random(7);  // A fixed seed makes the forest reproducible.
  const auto random_uniform = [&](double min, double max) {
    return glm::mix(min, max, static_cast<double>(random()) * 0x1p-31);
  };
  const std::array<glm::vec4, 3> foliage_colors{
      {{0.02F, 0.1F, 0.07F, 1}, {0.04F, 0.13F, 0.06F, 1}, {0.24F, 0.11F, 0.03F, 1}}};
  for (int i = 0; i < 3600; ++i) {
    const glm::dvec3 position(random_uniform(-85, 85), -9.5, random_uniform(-150, 20));
    const double size = random_uniform(2.5, 5.5);
    if (i % 40 == 0) {
      scene.add(assets.rock, {.color = {0.2F, 0.2F, 0.25F, 1}, .casts_shadows = false},
                {position, {1, random_uniform(-1, 1), random_uniform(-1, 1), 0}, glm::dvec3(size / 3)});
    } else {
      scene.add(assets.tree, {.color = foliage_colors[i % 7 / 3], .unlit = true, .casts_shadows = false},
                {.position = position, .scale = glm::dvec3(size)});
    }
  }
}

}  // namespace

GameAssets::GameAssets()
    : paving(make_masonry_material({3, 4}, {0.36F, 0.33F, 0.3F})),
      bricks(make_masonry_material({3, 6}, {0.42F, 0.22F, 0.14F})),
      marble(Prop::ball(0.45, make_marble_material(), 1.3F)),
      crate(Prop::box(glm::dvec3(0.6), make_planks_material(), 0.6F)),
      knot(make_knot(96, 10), {.color = {1, 0.72F, 0.25F, 1}, .metallic = 1, .roughness = 0.35F}, 0.22,
           ColliderKind::spheres),
      charge(Prop::capsule(
          0.26, 0.3, {.color = {0.6F, 0.02F, 0.01F, 1}, .roughness = 0.3F, .emissive = {0.35F, 0.02F, 0}})),
      bowl(make_cylinder(0.42, 0.2, 10), {.color = {0.1F, 0.08F, 0.07F, 1}, .metallic = 1}),
      tree(make_tree_mesh()),
      rock(make_ball(1, 5)),
      mountain_layers{make_mountain_texture(1, {0.24F, 0.12F, 0.2F}),
                      make_mountain_texture(2, {0.08F, 0.05F, 0.13F})},
      sky(std::make_shared<const HdrImage>(make_sunset_sky())) {}

Course build_course(Engine& engine, const GameAssets& assets) {
  add_landscape(engine.scene, assets);
  Course course;
  course.waypoints = {{0, 0, 0},   {0, 0, -12},  {0, 0, -23},  {5, 0, -30}, {5, 0, -36},
                      {5, 0, -47}, {-2, 0, -55}, {-2, 0, -61}, {-2, 0, -74}};
  add_platform(engine, assets, {0, 0, -7}, {7, 22}, {true, true});
  add_platform(engine, assets, {1.5, 0, -25}, {14, 14}, {true, true});
  add_platform(engine, assets, {5, 0, -39}, {3, 14}, {false, false});
  add_platform(engine, assets, {1.5, 0, -52}, {13, 12}, {true, true});
  add_platform(engine, assets, {-2, 0, -68}, {7, 20}, {true, true});
  const glm::vec3 amber(1, 0.36F, 0.06F);
  const glm::vec3 blue(0.1F, 0.35F, 1);
  const glm::vec3 green(0.15F, 1, 0.3F);
  const glm::vec3 violet(0.75F, 0.15F, 1);
  for (const auto& [base, color] : {std::pair(glm::dvec3(-2.6, 0, -8), amber),
                                    {{2.6, 0, -8}, amber},
                                    {{-2.6, 0, -17.5}, blue},
                                    {{2.6, 0, -17.5}, violet},
                                    {{2.6, 0, -31}, green},
                                    {{7.4, 0, -31}, amber},
                                    {{2.4, 0, -47}, violet},
                                    {{-4, 0, -57}, blue},
                                    {{0.6, 0, -64}, green}})
    add_brazier(engine, assets, base, color);

  add_crate_stack(engine, assets, {0, 0, -14}, 4);
  add_crate_stack(engine, assets, {-2.5, 0, -25}, 5);
  add_crate_stack(engine, assets, {0, 0, -53}, 5);
  add_crate_stack(engine, assets, {-2, 0, -66}, 3);
  for (const glm::dvec3 position :
       {glm::dvec3(-1.8, 1, -19.5), {2.5, 1, -22}, {2.6, 1, -27}, {3, 1, -51}, {-3, 1, -63}})
    engine.add(assets.knot, {.position = position, .rotation = {1, 1, 0.2, 0}, .density = 150});
  for (const glm::dvec3 position : {glm::dvec3(0.1, 0.27, -13.1), {-2.5, 0.27, -24}, {0.9, 0.27, -51.8}})
    course.charges.push_back(engine.add(
        assets.charge,
        {.position = position, .rotation = {1, 0, 0, 1}, .density = 200, .rolling_resistance = 0.1F}));

  const glm::dvec3 gate = course.waypoints.back();
  for (const double side : {-2.2, 2.2})
    add_brazier(engine, assets, gate + glm::dvec3(side, 0, 0), {1, 0.75F, 0.2F});
  engine.scene.add(assets.knot.prefab().pieces[0].geometry,
                   {.color = {1, 0.7F, 0.2F, 1}, .emissive = {5, 2.4F, 0.3F}},
                   {.position = gate + glm::dvec3(0, 3.2, 0), .scale = glm::dvec3(0.5)});
  course.goal = engine.world.add(Shape::box({6, 4, 1}), {.type = fixed, .position = gate, .sensor = true});
  course.marble =
      engine.add(assets.marble,
                 {.position = {0, 0.45, 0}, .friction = 1, .restitution = 0.2F, .rolling_resistance = 0.04F});
  return course;
}

}  // namespace orrery::game
