#pragma once

#include <unistd.h>

#include <chrono>
#include <functional>
#include <print>

namespace orrery::app {

/// A progress bar on standard error. It appears only on a terminal, and is erased on destruction.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (displayed_percent_ >= 0) std::fputs(erase_line, stderr);
  }

  /// Returns a callback for the library that updates this bar, and never cancels.
  std::function<bool(double)> make_callback() {
    return [this](double fraction) {
      set_progress(fraction);
      return true;
    };
  }

 private:
  /// Redraws the bar for a completed `fraction` in [0, 1].
  void set_progress(double fraction) {
    const int percent = static_cast<int>(100 * fraction);
    if (!is_terminal_ || percent == displayed_percent_ ||
        std::chrono::steady_clock::now() - start_ < initial_delay)
      return;
    displayed_percent_ = percent;
    std::print(stderr, "\r[{:-<{}}] {:3}%", std::string(percent * bar_width / 100, '#'), bar_width, percent);
  }

  static constexpr int bar_width = 40;
  /// A job that finishes sooner shows no bar.
  static constexpr std::chrono::milliseconds initial_delay{200};
  static constexpr const char* erase_line = "\r\x1b[K";

  bool is_terminal_ = ::isatty(STDERR_FILENO) == 1;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  int displayed_percent_ = -1;  ///< -1 until the first draw.
};

}  // namespace orrery::app
