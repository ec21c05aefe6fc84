// A knight collects the coins of a dungeon; see docs/making-a-game.md. Usage: dungeon KIT_DIRECTORY
#include <orrery/engine.hpp>

#include <format>
#include <iostream>
#include <ranges>

using namespace orrery;
using std::views::cartesian_product, std::views::iota;

// Each 4 m cell has two characters: its storey, or # for rock, and an item. North is first, toward -z.
constexpr std::array level_rows{"##2.2!2$##",  // $ is a coin
                                "##2$1.1B##",  // B is a barrel
                                "1!1!1.1.1!",  // ! is a torch
                                "1$0!0S0!1$",  // S is the stairs
                                "0T0.0.0.0C",  // T is a table, below a coin
                                "0B0.0$0C0B",  // C is a crate
                                "####0C####", "##0!0$0!##", "##0B0.0.##", "##0.0.0B##"};
constexpr std::uint32_t crate_layer = 2;
constexpr glm::dvec3 up(0, 1, 0);

std::string_view get_cell(int x, int z) {
  const bool is_inside = x >= 0 && x < 5 && z >= 0 && z < std::ssize(level_rows);
  return is_inside ? std::string_view(level_rows[z]).substr(2UZ * x, 2) : "##";
}

int get_storey(int x, int z) { return get_cell(x, z) == "##" ? 2 + int{z < 4} : get_cell(x, z)[0] - '0'; }

BodyOptions make_fixed(const glm::dvec3& cell, double yaw = 0) {
  return {.type = BodyType::fixed, .position = 4.0 * cell, .rotation = glm::angleAxis(yaw, up)};
}

void add_architecture(Engine& engine, const std::filesystem::path& kit) {
  const Prop floor(kit / "floor_tile_large.gltf.glb"), wall(kit / "wall.gltf.glb");
  const Prop pillar(kit / "pillar.gltf.glb", 1.01), stairs(kit / "stairs.gltf.glb");
  for (const auto [x, y, z] : cartesian_product(iota(-1, 5), iota(0, 3), iota(-1, 10))) {
    const bool is_solid = y < get_storey(x, z), is_east_solid = y < get_storey(x + 1, z);
    const bool is_south_solid = y < get_storey(x, z + 1), has_stairs = get_cell(x, z + 1)[1] == 'S';
    if (get_cell(x, z)[0] == '0' + y) engine.add(floor, make_fixed({x, y, z}));
    if (is_solid != is_east_solid) engine.add(wall, make_fixed({x + 0.5, y, z}, glm::half_pi<double>()));
    if (is_solid != is_south_solid) engine.add(has_stairs ? stairs : wall, make_fixed({x, y, z + 0.5}));
    const bool is_corner = (is_solid != is_east_solid) != (is_south_solid != (y < get_storey(x + 1, z + 1)));
    if (is_corner) engine.add(pillar, make_fixed({x + 0.5, y, z + 0.5}));
  }
  engine.scene.add(Light{.direction = {0.3, -1, -0.35}, .color = {0.55F, 0.7F, 1}, .intensity = 1.3F});
  engine.scene.sky = {{0.1F, 0.14F, 0.3F}, {0.08F, 0.09F, 0.18F}, {0.1F, 0.06F, 0.04F}};
}

void add_items(Engine& engine, const std::filesystem::path& kits) {
  const Prop barrel(kits / "kaykit/barrel_large.gltf.glb", 0.7), table(kits / "kaykit/table_medium.gltf.glb");
  const Prop crate(kits / "kaykit/box_large.gltf.glb", 0.9, ColliderKind::hull);
  const Prop coin = Prop(kits / "kenney/models/coin.glb", 2.4).with_collider(Shape::sphere(0.9));
  const auto add_glow = [](Material& material) { material.emissive = {0.5F, 0.25F, 0}; };
  const Prop torch = Prop::cylinder(0.12, 0.9, {.color = {0.06F, 0.03F, 0.02F, 1}});
  const Light torch_light{Light::Type::point, {0, 1, 2}, -up, {1, 0.45F, 0.15F}, 36, 11};
  for (const auto [x, z] : cartesian_product(iota(0, 5), iota(0, 10))) {
    const char item = get_cell(x, z)[1];
    const glm::dvec3 cell(x, get_storey(x, z), z), position = 4.0 * cell + (item == 'T' ? 3 : 0.6) * up;
    if (item == 'B' || item == 'T') engine.add(item == 'B' ? barrel : table, make_fixed(cell, x));
    if (item == 'C') engine.add(crate, {.position = position, .mass = 20, .filter = {crate_layer}});
    const BodyOptions sensor{
        .type = BodyType::kinematic, .position = position, .angular_velocity = up * 3.0, .sensor = true};
    if (item == '$' || item == 'T') engine.scene.edit_materials(engine.add(coin, sensor).object, add_glow);
    if (item != '!') continue;
    engine.scene.add(torch_light, engine.place(torch, {position + glm::dvec3(0, 1.3, -1.3)}).object);
    engine.scene.sprites.add(Emitter::fire(position + glm::dvec3(0, 1.95, -1.15), 0.7F));
  }
}

struct Dungeon {
  explicit Dungeon(const std::filesystem::path& kits)
      : coin_sound(read_sound(kits / "kenney/sounds/coin.ogg")),
        jump_sound(read_sound(kits / "kenney/sounds/jump.ogg")),
        knight(engine.place(Prop(kits / "kaykit/Knight.glb")).object) {
    for (const char* item :
         {"1H_Sword_Offhand", "2H_Sword", "Rectangle_Shield", "Round_Shield", "Spike_Shield"})
      engine.scene.set_hidden(engine.scene.find_node(knight, item), true);
    add_architecture(engine, kits / "kaykit");
    add_items(engine, kits);
    const Material lift_material{.color = {0.05F, 0.2F, 0.2F, 1}, .emissive = {0, 0.12F, 0.1F}};
    lift = engine.add(Prop::cylinder(1.45, 0.3, lift_material), {BodyType::kinematic, {8, 4, 4}});
    engine.scene.add(Light{Light::Type::point, 1.5 * up, -up, {0.2F, 1, 0.8F}, 12, 5}, lift.object);
    const Sound hum = generate_sound(1, [](double t) { return std::sin(glm::two_pi<double>() * 110 * t); });
    engine.play(hum, lift.object, {.volume = 0.1, .loop = true, .reference_distance = 4});
    engine.quit_on_escape = false;
  }

  void update(const Input& input) {
    const Gamepad& pad = input.gamepads[0];
    if (input.pressed(Key::escape) || pad.pressed(GamepadButton::start))
      engine.set_paused(!engine.is_paused());
    if (engine.is_paused()) return update_menu(input, pad);
    move_knight(input, pad);
    clock += input.seconds;
    engine.world.steer(lift.body, {{8, 6 - std::clamp(3 * std::cos(clock), -1.9, 2.0), 4}}, input.seconds);
    collect_coins();
    if (coin_count < total_coin_count) score_seconds = clock;
  }

  void move_knight(const Input& input, const Gamepad& pad) {
    const glm::dvec2 stick =
        pad.left_stick + glm::dvec2(input.axis(Key::a, Key::d), input.axis(Key::s, Key::w));
    const glm::dvec3 direction =
        glm::angleAxis(follow.yaw, up) * glm::dvec3(stick.x, 0, -stick.y) / std::max(glm::length(stick), 1.0);
    const double smoothing = 1 - std::exp(-14 * input.seconds);
    walk_velocity = glm::mix(walk_velocity, 6.5 * direction, smoothing);
    if ((input.pressed(Key::space) || pad.pressed(GamepadButton::a)) && player.jump(9))
      engine.play(jump_sound, knight, {.reference_distance = 6});
    player.update(walk_velocity, input.seconds);
    if (stick != glm::dvec2(0))
      facing = glm::slerp(facing, glm::angleAxis(std::atan2(direction.x, direction.z), up), smoothing);
    engine.scene.set_pose(knight, {player.smooth_position(), facing});
    const char* idle_clip = coin_count == total_coin_count ? "Cheer" : "Idle";
    const char* ground_clip = glm::length(walk_velocity) > 1 ? "Running_A" : idle_clip;
    engine.scene.get_animator(knight).play(player.is_grounded() ? ground_clip : "Jump_Idle", {.fade = 0.15});

    const glm::dvec2 look = 0.003 * input.motion + 2.5 * input.seconds * pad.right_stick * glm::dvec2(1, -1);
    follow.yaw -= look.x;
    follow.pitch = std::clamp(follow.pitch + look.y, -0.2, 1.1);
    const Transform view =
        follow.update(engine.world, player.smooth_position() + 2.0 * up, input.seconds, player.body());
    engine.camera = {.position = view.position, .rotation = view.rotation, .field_of_view = 1};
    engine.scene.set_hidden(knight, follow.current_distance < 1.5);
  }

  void collect_coins() {
    for (const Event& event : engine.world.events()) {
      if (event.kind != Event::Kind::sensor_entered || event.b != player.body() ||
          !engine.world.contains(event.a))
        continue;
      const Entity coin = engine.entity_of(event.a);
      engine.play(coin_sound, coin.object, {.pitch = 1 + 0.05 * coin_count++, .reference_distance = 6});
      engine.scene.sprites.add(Emitter::debris(engine.world.pose(coin.body).position, 0.8F));
      engine.remove(coin);
    }
  }

  void update_menu(const Input& input, const Gamepad& pad) {
    if (input.pressed(Key::down) || pad.pressed(GamepadButton::down)) menu_index = (menu_index + 1) % 3;
    if (input.pressed(Key::up) || pad.pressed(GamepadButton::up)) menu_index = (menu_index + 2) % 3;
    if (!input.pressed(Key::enter) && !pad.pressed(GamepadButton::a)) return;
    if (menu_index == 0) engine.set_paused(false);
    if (menu_index == 1) is_fullscreen = !is_fullscreen;
    has_quit = menu_index == 2;
  }

  void draw_hud(Hud& hud) const {
    constexpr glm::vec4 gold(1, 0.78F, 0.2F, 1);
    hud.reference_height = 540;
    hud.draw_rectangle({.offset = {16, 16}}, {140, 48}, {0, 0, 0, 0.55F}, 24);
    hud.draw_text(std::format("● {} / {}", coin_count, total_coin_count), {.offset = {30, 23}}, {28, gold});
    hud.draw_text(std::format("{:.1f} s", score_seconds), {{1, 0}, {-24, 23}}, {.size = 28, .shadow = true});
    hud.draw_text("WASD: run  ·  Space: jump  ·  Mouse: look  ·  Esc: menu", {{0.5, 1}, {0, -12}},
                  {.size = 15, .shadow = true});
    if (coin_count == total_coin_count) hud.draw_text("★ Dungeon cleared ★", {{0.5, 0.15}}, {48, gold, true});
    if (!engine.is_paused()) return;
    hud.draw_rectangle({{0.5, 0.5}}, {300, 200}, {0.03F, 0.03F, 0.08F, 0.85F}, 16);
    hud.draw_rectangle({{0.5, 0.5}, {0, 56 * (menu_index - 1)}}, {260, 48}, {0.75F, 0.3F, 0.1F, 1}, 10);
    for (int row = -1; const char* label : {"Resume", "Fullscreen", "Quit"})
      hud.draw_text(label, {{0.5, 0.5}, {0, 56 * row++}}, {.size = 28});
  }

  static constexpr int total_coin_count = 7;
  Engine engine{{.gravity = {0, -25, 0}}};
  CharacterController player{
      engine.world, {.position = {8, 0.1, 31}, .radius = 0.55, .height = 2.3, .max_step_height = 0.6}};
  FollowCamera follow{.pitch = 0.4, .distance = 7, .mask = ~crate_layer};
  Sound coin_sound, jump_sound;
  Object knight;
  Entity lift;
  glm::dvec3 walk_velocity{0};
  glm::dquat facing = glm::angleAxis(glm::pi<double>(), up);
  double clock = 0, score_seconds = 0;
  int coin_count = 0, menu_index = 0;
  bool is_fullscreen = false, has_quit = false;
};

int main(int argc, char** argv) try {
  Dungeon game(argc > 1 ? argv[1] : "kits");
  Window window({.title = "Orrery dungeon", .size = {960, 540}});
  const bool has_gpu = !window.renderer().device().software;
  window.resolution = has_gpu ? 1 : 0.5;
  window.renderer().settings = has_gpu ? RenderSettings{.bloom = 0.5F, .ambient_occlusion = 1}
                                       : RenderSettings{.shadow_size = 512, .cascades = 1};
  game.engine.run(window, [&](Window& /*window*/) {
    game.update(window.input());
    game.draw_hud(window.hud());
    window.set_cursor_captured(!game.engine.is_paused());
    window.set_fullscreen(game.is_fullscreen);
    if (game.has_quit) window.close();
  });
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
