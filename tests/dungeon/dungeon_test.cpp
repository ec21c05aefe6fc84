// Plays examples/dungeon.cpp through its own input handling.
#define main run_dungeon_example
#include "../../examples/dungeon.cpp"  // NOLINT(bugprone-suspicious-include)
#undef main

#include "support/data.hpp"
#include "support/random.hpp"
#include "support/screen.hpp"
#include "support/virtual_display.hpp"

#include <gtest/gtest.h>

#include <future>

namespace orrery::test {
namespace {

enum class Action : std::uint8_t { walk, jump, ride };
struct Waypoint {
  glm::dvec3 cell;
  Action action = Action::walk;
};
/// The way past every coin, in cells.
constexpr std::array<Waypoint, 18> route{{{{2, 0, 7}},
                                          {{2, 0, 5}},
                                          {{1, 0, 4}},
                                          {{0, 0.25, 4}, Action::jump},
                                          {{1, 0, 4}},
                                          {{2, 0, 4}},
                                          {{2, 1, 2}},
                                          {{4, 1, 2}},
                                          {{4, 1, 3}},
                                          {{4, 1, 2}},
                                          {{0, 1, 2}},
                                          {{0, 1, 3}},
                                          {{0, 1, 2}},
                                          {{2, 1, 1.8}},
                                          {{2, 2, 1}, Action::ride},
                                          {{1, 2, 1}},
                                          {{1, 2, 0}},
                                          {{3, 2, 0}}}};

/// Steers the knight along a route with the gamepad.
class Autopilot {
 public:
  Input get_input(const Dungeon& game, double seconds) {
    const glm::dvec3 position = game.player.position();
    const auto get_offset = [&] { return 4.0 * route[index_].cell - position; };
    if (index_ + 1 < route.size() && glm::length(get_offset()) < 0.5 && game.player.is_grounded()) ++index_;
    const Waypoint& waypoint = route[index_];
    Input input{.seconds = seconds};
    // It boards the lift only when that is at the bottom.
    if (waypoint.action == Action::ride && position.z > 6 &&
        game.engine.world.pose(game.lift.body).position.y > 4.01)
      return input;
    const glm::dvec2 offset(get_offset().x, -get_offset().z);
    Gamepad& pad = input.gamepads[0];
    pad.left_stick = offset / std::max(glm::length(offset), 1.2);
    pad.went_down[std::to_underlying(GamepadButton::a)] =
        waypoint.action == Action::jump && glm::length(offset) < 3 && get_offset().y > 0.5;
    return input;
  }

  [[nodiscard]] std::size_t waypoint_index() const { return index_; }

 private:
  std::size_t index_ = 0;
};

class DungeonExample : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {  // NOLINT(readability-identifier-naming)
    if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
    ::setenv("ALSOFT_DRIVERS", "null", 1);  // NOLINT(concurrency-mt-unsafe)
    game = std::make_unique<Dungeon>(get_data_directory() / "kits");
  }

  /// Does what one frame of `Engine::run` does, without drawing.
  void run_frame(const Input& input) const {
    game->engine.advance(input.seconds);
    game->update(input);
  }

  std::unique_ptr<Dungeon> game;
};

/// Draws the game in `window`, and returns the number of pixels that have the gold colour of its HUD.
std::ptrdiff_t draw_and_count_gold_pixels(Dungeon& game, Window& window) {
  EXPECT_TRUE(window.next_frame());
  game.draw_hud(window.hud());
  EXPECT_GT(window.draw(game.engine.scene, game.engine.camera.value_or(Camera())).visible, 10);
  const Image image = capture_screen(window.size());
  return std::ranges::count(image.pixels, glm::u8vec4(255, 199, 51, 255));
}

TEST_P(DungeonExample, ScriptedRunCollectsEveryCoin) {
  start_virtual_display();
  Window window({.size = {960, 540}, .vsync = false});
  window.resolution = 0.1;
  const int frames_per_second = GetParam();
  Autopilot autopilot;
  run_frame({});
  const std::ptrdiff_t initial_gold_count = draw_and_count_gold_pixels(*game, window);
  EXPECT_GT(initial_gold_count, 100);
  const std::optional<BodyHit> crate = game->engine.world.raycast({{8, 1, 26}, {0, 0, -1}}, crate_layer);
  ASSERT_TRUE(crate);

  bool has_ridden_lift = false;
  for (int frame = 0; frame < 60 * frames_per_second && game->coin_count < Dungeon::total_coin_count;
       ++frame) {
    run_frame(autopilot.get_input(*game, 1.0 / frames_per_second));
    has_ridden_lift |= game->player.ground() == game->lift.body && game->player.position().y > 7.5;
  }
  EXPECT_EQ(game->coin_count, Dungeon::total_coin_count) << "at waypoint " << autopilot.waypoint_index();
  EXPECT_TRUE(has_ridden_lift);
  EXPECT_GT(
      glm::distance(game->engine.world.pose(crate.value_or(BodyHit()).body).position, glm::dvec3(8, 0, 24)),
      1);
  EXPECT_GT(draw_and_count_gold_pixels(*game, window), initial_gold_count + 1000);
}

INSTANTIATE_TEST_SUITE_P(FramesPerSecond, DungeonExample, testing::Values(20, 60, 240),
                         testing::PrintToStringParamName());

/// Focuses the window once it is open, and presses `keys` on another thread. The result is xdotool's status.
std::future<int> send_keys(const std::string& keys) {
  return std::async(std::launch::async, [keys] {
    const std::string command =
        "timeout 100 xdotool search --sync --onlyvisible --name Orrery windowfocus --sync key --window 0 " +
        keys;
    return std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe)
  });
}

TEST(EngineRun, QuitOnEscapeSelectsWhoHandlesTheKey) {
  start_virtual_display();
  for (const bool quit_on_escape : {true, false}) {
    Engine engine;
    engine.quit_on_escape = quit_on_escape;
    std::future<int> status = send_keys("Escape");
    int frames_since_escape = 0;
    engine.run({.size = {32, 32}}, [&](Window& window) {
      if (window.input().pressed(Key::escape) || frames_since_escape > 0) ++frames_since_escape;
      if (frames_since_escape == 3) window.close();
    });
    EXPECT_EQ(frames_since_escape, quit_on_escape ? 1 : 3);
    EXPECT_EQ(status.get(), 0);
  }
}

TEST_F(DungeonExample, MainQuitsFromTheMenu) {
  start_virtual_display();
  std::string kit_directory = get_data_directory() / "kits";
  std::array arguments{kit_directory.data(), kit_directory.data()};
  std::future<int> status = send_keys("Escape Up Return");
  EXPECT_EQ(run_dungeon_example(arguments.size(), arguments.data()), 0);
  EXPECT_EQ(status.get(), 0);
}

TEST_F(DungeonExample, PauseMenuFreezesTheGame) {
  const auto press = [&](Key key) {
    Input input{.seconds = 0.1};
    input.went_down.set(std::to_underlying(key));
    run_frame(input);
  };
  press(Key::w);
  press(Key::escape);
  const std::uint64_t hash = game->engine.world.hash();
  const glm::dvec3 position = game->player.position();
  for (const Key key : {Key::w, Key::space, Key::down, Key::enter, Key::up}) press(key);
  EXPECT_EQ(game->engine.world.hash(), hash);
  EXPECT_EQ(game->player.position(), position);
  EXPECT_TRUE(game->is_fullscreen);
  for (const Key key : {Key::enter, Key::w}) press(key);
  EXPECT_LT(game->player.position().z, position.z);
  EXPECT_FALSE(game->has_quit);
  for (const Key key : {Key::escape, Key::up, Key::enter}) press(key);
  EXPECT_TRUE(game->has_quit);
}

TEST_F(DungeonExample, KnightsClipFollowsItsMotion) {
  Scene& scene = game->engine.scene;
  const auto play_for = [&](int frame_count, Input input) {
    input.seconds = 0.05;
    for (int frame = 0; frame < frame_count; ++frame) run_frame(input);
  };
  // Returns the position of the left foot in the knight's own space.
  const auto get_foot_position = [&] {
    return glm::dvec3(glm::inverse(scene.world_transform(game->knight)) *
                      scene.world_transform(scene.find_node(game->knight, "foot.l"))[3]);
  };
  play_for(10, {});
  EXPECT_TRUE(scene.get_animator(game->knight).is_playing("Idle"));

  Input input;
  input.gamepads[0].left_stick = {0, 1};
  std::vector<double> foot_offsets;
  for (int frame = 0; frame < 16; ++frame) {
    play_for(1, input);
    foot_offsets.push_back(get_foot_position().z);
  }
  EXPECT_GT(std::ranges::max(foot_offsets) - std::ranges::min(foot_offsets), 0.3);

  game->engine.set_paused(true);
  play_for(3, input);
  EXPECT_EQ(get_foot_position().z, foot_offsets.back());
  game->engine.set_paused(false);
  input.went_down.set(std::to_underlying(Key::space));
  play_for(4, input);
  EXPECT_TRUE(scene.get_animator(game->knight).is_playing("Jump_Idle"));
}

TEST_F(DungeonExample, KnightStaysGroundedDownTheStairs) {
  game->player.teleport({8, 4.1, 8});
  run_frame({.seconds = 0.2});
  Input input{.seconds = 1.0 / 60};
  input.gamepads[0].left_stick = {0, -1};
  for (int frame = 0; frame < 80; ++frame) {
    run_frame(input);
    ASSERT_TRUE(game->player.is_grounded()) << frame;
  }
  EXPECT_LT(game->player.position().y, 0.1);
}

// 100,000 frames, or a tenth of that in the slower builds that have assertions. Each period of 2,000 frames
// starts in another cell, so that the walk covers the whole level.
TEST_F(DungeonExample, RandomWalkNeverLeavesTheLevelOrSticks) {
  Random random(20);
  constexpr std::array<glm::dvec3, 5> start_cells{{{2, 0, 8}, {2, 0, 4}, {2, 1, 2}, {2, 2.1, 1}, {2, 2, 0}}};
  const Shape capsule = Shape::capsule({0, 0.55, 0}, {0, 1.75, 0}, 0.549);
#ifdef NDEBUG
  constexpr int period_count = 50;
#else
  constexpr int period_count = 5;
#endif
  std::vector<Body> overlaps;
  for (int period = 0; period < period_count; ++period) {
    game->player.teleport(4.0 * start_cells[period % start_cells.size()] + glm::dvec3(0, 0.1, 0));
    for (int group = 0; group < 2; ++group) {
      const glm::dvec3 group_start = game->player.position();
      double max_distance = 0;
      for (int leg = 0; leg < 25; ++leg) {
        Input input{.seconds = 1.0 / std::array{20, 60, 240}[random.index(3)]};
        const double angle = random.uniform(0, glm::two_pi<double>());
        input.gamepads[0].left_stick = {std::cos(angle), std::sin(angle)};
        for (int frame = 0; frame < 40; ++frame) {
          input.went_down[std::to_underlying(Key::space)] = random.index(60) == 0;
          run_frame(input);
          const glm::dvec3 position = game->player.position();
          const glm::ivec3 cell = glm::round(position / 4.0);
          ASSERT_NE(get_cell(cell.x, cell.z), "##") << period;
          ASSERT_GT(position.y, 4 * get_storey(cell.x, cell.z) - 0.6) << period;
          max_distance = std::max(max_distance, glm::distance(position, group_start));
        }
        game->engine.world.overlap(capsule, {game->player.position()}, overlaps, ~crate_layer);
        for (const Body body : overlaps)
          ASSERT_TRUE(body == game->player.body() || body == game->lift.body) << period;
      }
      ASSERT_GT(max_distance, 2) << period;
    }
  }
}

}  // namespace
}  // namespace orrery::test
