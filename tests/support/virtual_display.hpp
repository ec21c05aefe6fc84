#pragma once

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace orrery::test {

/// Runs an Xvfb server on an unused display number, and sets this process's DISPLAY to it.
class VirtualDisplay {
 public:
  VirtualDisplay() {
    std::array<int, 2> pipe_fds{};
    if (::pipe(pipe_fds.data()) != 0) return;
    const std::string write_fd_text = std::to_string(pipe_fds[1]);
    server_pid_ = ::fork();
    if (server_pid_ == 0) {
      ::prctl(PR_SET_PDEATHSIG, SIGTERM);
      if (const int null_fd = ::open("/dev/null", O_WRONLY); null_fd >= 0) ::dup2(null_fd, STDERR_FILENO);
      ::execlp("Xvfb", "Xvfb", "-displayfd", write_fd_text.c_str(), "-screen", "0", "1280x800x24",
               "-nolisten", "tcp", "-noreset", nullptr);
      ::_exit(1);
    }
    ::close(pipe_fds[1]);
    // Xvfb writes its display number to the pipe when it is ready for connections.
    for (char digit = 0; ::read(pipe_fds[0], &digit, 1) == 1 && digit != '\n';) display_number_ += digit;
    ::close(pipe_fds[0]);
    if (is_running())
      ::setenv("DISPLAY", (":" + display_number_).c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  }
  VirtualDisplay(const VirtualDisplay&) = delete;
  VirtualDisplay& operator=(const VirtualDisplay&) = delete;
  ~VirtualDisplay() {
    if (server_pid_ > 0) {
      ::kill(server_pid_, SIGTERM);
      ::waitpid(server_pid_, nullptr, 0);
    }
  }

  [[nodiscard]] bool is_running() const { return !display_number_.empty(); }

 private:
  pid_t server_pid_ = 0;
  std::string display_number_;
};

/// Starts an X server for the rest of this process on the first call. GLFW stays connected to its first
/// display.
inline void start_virtual_display() {
  static const VirtualDisplay display;
  if (!display.is_running()) throw std::runtime_error("cannot start Xvfb");
}

}  // namespace orrery::test
