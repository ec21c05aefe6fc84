// A fixture that runs `orrery` on a private X server, and sends it keyboard and mouse events.
#pragma once

#include "app/command.hpp"
#include "support/virtual_display.hpp"

#include <future>

namespace orrery::test {

class WindowFixture : public Command {
 protected:
  /// Runs `orrery`, waits for its window, and executes the xdotool commands in `events`, which must make it
  /// exit.
  ProcessResult run_with_input(const std::string& arguments, const std::string& events) {
    EXPECT_TRUE(display.is_running());
    // GLFW, GLX and Xlib never free some memory. They are unloaded before LeakSanitizer runs, so a
    // suppression cannot name them.
    std::future<ProcessResult> result = std::async(std::launch::async, [&] {
      return run_orrery(arguments, "ASAN_OPTIONS=detect_leaks=0 ALSOFT_DRIVERS=null timeout 200");
    });
    const std::string script =
        "timeout 100 xdotool search --sync --onlyvisible --name Orrery windowfocus --sync mousemove --window "
        "%1 60 60 sleep 1 " +
        events;
    EXPECT_EQ(std::system(script.c_str()), 0);  // NOLINT(concurrency-mt-unsafe)
    return result.get();
  }

  VirtualDisplay display;
};

}  // namespace orrery::test
