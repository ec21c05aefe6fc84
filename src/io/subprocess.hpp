// Runs a helper program without fork(), which can deadlock a threaded process and copies its page tables.
#pragma once

#include "io/file_descriptor.hpp"

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace orrery::detail {

/// Returns the directory of the executable or shared library that this code is linked into, or an empty path
/// if it is not known.
std::filesystem::path find_module_directory();

/// A program that reads all of its standard input before it writes its standard output.
///
/// It inherits the environment, but no descriptor, signal handler, ignored signal or signal mask, and its
/// standard error is discarded. The caller's signal state is not changed. The caller may be threaded, may
/// ignore SIGCHLD or reap every child, and may have closed its standard streams.
class Subprocess {
 public:
  /// Starts `program`. Throws Error if it cannot be executed.
  Subprocess(const std::filesystem::path& program, std::vector<std::string> arguments,
             std::chrono::milliseconds timeout);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  /// Kills the process unless it has ended, and reaps it.
  ~Subprocess();

  /// Sends `bytes` as the whole standard input. They are discarded if the process has ended. Throws Error
  /// after the timeout.
  void write_input(std::string_view bytes);

  /// Returns the whole standard output. Throws Error after the timeout, or if it exceeds `max_bytes`.
  std::string read_output(std::size_t max_bytes);

  /// Waits for the process, whose output must have been read. Returns its wait status, or no value if the
  /// status was discarded or collected elsewhere.
  std::optional<int> wait_for_exit();

 private:
  /// The caller's end of the connection, and the program's.
  using SocketPair = std::pair<FileDescriptor, FileDescriptor>;

  Subprocess(const std::filesystem::path& program, std::vector<std::string> arguments,
             std::chrono::milliseconds timeout, SocketPair sockets);

  /// Waits until the socket has one of the poll() `events`, or is closed. Throws Error after the timeout.
  void wait_for_socket(short events) const;

  FileDescriptor socket_;
  pid_t pid_ = 0;
  std::chrono::milliseconds timeout_;
  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
};

}  // namespace orrery::detail
