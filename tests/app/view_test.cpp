#include "app/window.hpp"

#include <glm/glm.hpp>

namespace orrery::test {
namespace {

/// A slow machine handles several events in one frame, so no test depends on how events are split into
/// frames.
class View : public WindowFixture {
 protected:
  /// Runs `orrery view`, sends it `events` and then Escape, and returns the JSON that it prints on exit.
  Json run_viewer(const std::string& events) {
    directory.write_file("sign.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nf 1 2 3\n");
    const ProcessResult result =
        run_with_input("view sign.obj --json --size 320x200 --eye 0,0,5 --target 0,0,0 --no-shadows",
                       events + " keydown Escape");
    EXPECT_EQ(result.exit_status, 0) << result.standard_error;
    return result.parse_json_lines().at(0);
  }

  static glm::dvec3 to_point(const Json& json) {
    return {json.at(0).get<double>(), json.at(1).get<double>(), json.at(2).get<double>()};
  }
};

TEST_F(View, OrbitAndZoom) {
  const Json final_state = run_viewer(
      "mousedown 1 sleep 0.3 mousemove_relative 100 0 mouseup 1 mousemove_relative 0 30 click 4 click 4 key "
      "1");
  EXPECT_LT(glm::distance(to_point(final_state["eye"]), {-5 * 0.85 * 0.85, 0, 0}), 1e-6) << final_state;
  EXPECT_LT(glm::length(to_point(final_state["target"])), 1e-6);
  EXPECT_EQ(final_state["objects"], 2);
}

TEST_F(View, FlyAndMouseLook) {
  const Json final_state =
      run_viewer("mousedown 3 mousemove_relative 200 0 mouseup 3 keydown w sleep 0.3 keyup w");
  const glm::dvec3 eye = to_point(final_state["eye"]);
  EXPECT_GT(eye.x, 0);
  EXPECT_NEAR(eye.z, 5, 1e-6);
  EXPECT_LT(glm::distance(to_point(final_state["target"]), eye + glm::dvec3(5, 0, 0)), 1e-6);
  EXPECT_EQ(final_state["culled"], 1);
}

TEST_F(View, ReportsMissingDisplay) {
  directory.write_file("sign.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nf 1 2 3\n");
  const ProcessResult result = run_orrery("view sign.obj", "DISPLAY=");
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.standard_error, HasSubstr("no display"));
}

}  // namespace
}  // namespace orrery::test
