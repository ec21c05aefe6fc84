#include <orrery/assets/image.hpp>

#include "app/window.hpp"

namespace orrery::test {
namespace {

using Game = WindowFixture;
using Scenes = Command;

TEST_F(Game, AutopilotReachesGoalAndSavesImage) {
  const Json final_state = run_orrery("demo --json", "DISPLAY=").parse_json_lines().at(0);
  EXPECT_EQ(final_state["finished"], true);
  EXPECT_EQ(final_state["falls"], 0);
  EXPECT_GT(final_state["explosions"], 0);
  EXPECT_EQ(read_image(final_state["picture"].get<std::string>()).width, 1280);
}

TEST_F(Game, KeyboardSteersMarble) {
  const Json final_state =
      run_with_input("demo --json", "key 1 key 2 keydown Up keydown d sleep 3 key Escape")
          .parse_json_lines()
          .at(0);
  EXPECT_GT(final_state["position"][0], 0);
  EXPECT_LT(final_state["position"][2], 0);
  EXPECT_GT(final_state["seconds"], 0);
  EXPECT_GT(final_state["objects"], 3000);
}

TEST_F(Game, RestartResetsTimer) {
  const Json final_state =
      run_with_input("demo --json", "keydown Up sleep 2 keyup Up sleep 1 key r sleep 2 key Escape")
          .parse_json_lines()
          .at(0);
  EXPECT_EQ(final_state["seconds"], 0);
}

TEST_F(Game, PauseIgnoresSteering) {
  const Json final_state =
      run_with_input("demo --json", "key p sleep 1 keydown Up sleep 1 key Escape").parse_json_lines().at(0);
  EXPECT_EQ(final_state["seconds"], 0);
  EXPECT_NEAR(final_state["position"][2].get<double>(), 0, 1e-3);
}

TEST_F(Scenes, ExamplesSimulateAndRender) {
  int scene_count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(ORRERY_TEST_SOURCE "/../../examples")) {
    if (entry.path().extension() != ".toml") continue;
    const std::string file_arguments = " '" + entry.path().string() + "' --json ";
    const ProcessResult simulated = run_orrery("simulate --seconds 1" + file_arguments);
    EXPECT_EQ(simulated.standard_error, "");
    EXPECT_EQ(simulated.standard_output, run_orrery("simulate --seconds 1" + file_arguments).standard_output);
    EXPECT_NE(simulated.parse_json_lines().at(0)["hash"],
              run_orrery("simulate --seconds 0" + file_arguments).parse_json_lines().at(0)["hash"]);
    EXPECT_EQ(run_orrery("render -o a.png --size 64x36 --time 1" + file_arguments).exit_status, 0);
    ++scene_count;
  }
  EXPECT_GE(scene_count, 7);
}

}  // namespace
}  // namespace orrery::test
