#include "io/subprocess.hpp"

#include "support/errors.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>
#include <set>

namespace orrery::test {
namespace {

using detail::FileDescriptor;
using detail::Subprocess;
using namespace std::chrono_literals;

std::string run_script(const std::string& script, std::string_view input = {},
                       std::chrono::milliseconds timeout = 60s) {
  Subprocess process("/bin/sh", {"-c", script}, timeout);
  process.write_input(input);
  return process.read_output(1'000'000);
}

std::set<std::filesystem::path> list_open_descriptors() {
  return {std::filesystem::directory_iterator("/proc/self/fd"), {}};
}

TEST(Subprocess, TransfersMoreThanSocketBuffer) {
  EXPECT_EQ(run_script("wc -c", std::string(3'000'000, 'x')), "3000000\n");
  EXPECT_EQ(run_script("head -c 900000 /dev/zero").size(), 900'000U);
}

TEST(Subprocess, UnreadInputRaisesNoSigpipe) {
  EXPECT_EQ(run_script("echo done", std::string(3'000'000, 'x')), "done\n");
}

TEST(Subprocess, InheritsNoDescriptorsOrSignalState) {
  const FileDescriptor inheritable(::fcntl(STDERR_FILENO, F_DUPFD, 50));
  const auto previous_handler = std::signal(SIGXCPU, SIG_IGN);
  sigset_t blocked;
  sigset_t previous_mask;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGTERM);
  ::pthread_sigmask(SIG_BLOCK, &blocked, &previous_mask);

  EXPECT_EQ(run_script("exec ls /proc/self/fd"), "0\n1\n2\n3\n");  // The last is that of the directory.
  // A shell changes its signal mask, so grep runs directly. The C library keeps signals 32 and 33 for itself.
  Subprocess grep("/bin/grep", {"-cE", "^Sig(Blk|Ign):.*[08]0000000$", "/proc/self/status"}, 60s);
  EXPECT_EQ(grep.read_output(100), "2\n");

  ::pthread_sigmask(SIG_SETMASK, &previous_mask, &blocked);
  EXPECT_EQ(sigismember(&blocked, SIGTERM), 1);
  EXPECT_EQ(std::signal(SIGXCPU, previous_handler), SIG_IGN);
}

TEST(Subprocess, FailuresLeaveNoDescriptorOrProcess) {
  const std::set descriptors = list_open_descriptors();
  EXPECT_ERROR(run_script("exec sleep 60", "", 20ms), "timeout of 20 ms");
  EXPECT_ERROR(run_script("exec yes"), "exceeds the limit of 1000000 bytes");
  EXPECT_ERROR(Subprocess("/absent/program", {}, 60s), "cannot start /absent/program: No such file");
  EXPECT_EQ(list_open_descriptors(), descriptors);
  EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1);
}

TEST(Subprocess, ReportsStatusUnlessSigchldIsIgnored) {
  const auto get_status = [] {
    Subprocess process("/bin/sh", {"-c", "echo done; exit 3"}, 60s);
    EXPECT_EQ(process.read_output(100), "done\n");
    return process.wait_for_exit();
  };
  EXPECT_EQ(get_status(), W_EXITCODE(3, 0));
  const auto previous_handler = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(get_status(), std::nullopt);
  static_cast<void>(std::signal(SIGCHLD, previous_handler));
}

TEST(Subprocess, LeavesClosedStandardStreamsClosed) {
  const std::array saved{::fcntl(0, F_DUPFD_CLOEXEC, 10), ::fcntl(1, F_DUPFD_CLOEXEC, 10),
                         ::fcntl(2, F_DUPFD_CLOEXEC, 10)};
  for (int stream = 0; stream < 3; ++stream) ::close(stream);
  int open_stream_count = 0;
  std::string output;
  {
    Subprocess process("/bin/cat", {}, 60s);
    for (int stream = 0; stream < 3; ++stream) open_stream_count += ::fcntl(stream, F_GETFD) >= 0 ? 1 : 0;
    process.write_input("input");
    output = process.read_output(100);
  }
  for (int stream = 0; stream < 3; ++stream) {
    if (saved[stream] >= 0) ::dup2(FileDescriptor(saved[stream]).get(), stream);
  }
  EXPECT_EQ(open_stream_count, 0);
  EXPECT_EQ(output, "input");
}

}  // namespace
}  // namespace orrery::test
