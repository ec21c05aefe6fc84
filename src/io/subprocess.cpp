#include "io/subprocess.hpp"

#include "core/format.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace orrery::detail {
namespace {

constexpr int first_nonstandard_descriptor = STDERR_FILENO + 1;

/// Throws Error if `result`, the return value of a posix_spawn function, is an error number.
void check_spawn_result(int result) {
  if (result != 0) throw Error(describe_error_number(result));
}

/// Unlike a pipe, a socket can be written without SIGPIPE, and its end of input reaches the reader even if
/// another thread's fork() has copied the descriptor.
std::pair<FileDescriptor, FileDescriptor> create_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno();
  const FileDescriptor first(ends[0]);
  const FileDescriptor second(ends[1]);
  // If a standard stream is closed, the pair takes its number, and would receive the caller's prints.
  return {FileDescriptor(::fcntl(first.get(), F_DUPFD_CLOEXEC, first_nonstandard_descriptor)),
          FileDescriptor(::fcntl(second.get(), F_DUPFD_CLOEXEC, first_nonstandard_descriptor))};
}

/// Owns the settings of one posix_spawn() call.
struct SpawnSettings {
  SpawnSettings() {
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawnattr_init(&attributes);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    ::posix_spawn_file_actions_destroy(&actions);
    ::posix_spawnattr_destroy(&attributes);
  }

  /// Makes `socket` the standard input and output, and closes every descriptor but the standard three.
  void redirect_streams(int socket) {
    check_spawn_result(::posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO));
    check_spawn_result(::posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO));
    check_spawn_result(::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0));
    check_spawn_result(::posix_spawn_file_actions_addclosefrom_np(&actions, first_nonstandard_descriptor));
  }

  void reset_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    check_spawn_result(::posix_spawnattr_setsigmask(&attributes, &signals));
    sigfillset(&signals);
    check_spawn_result(::posix_spawnattr_setsigdefault(&attributes, &signals));
    check_spawn_result(
        ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF));
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
};

}  // namespace

std::filesystem::path find_module_directory() {
  static constexpr char symbol_in_module = 0;
  Dl_info symbol{};
  void* module = nullptr;
  // The main executable has an empty name.
  const char* name = ::dladdr1(&symbol_in_module, &symbol, &module, RTLD_DL_LINKMAP) == 0
                         ? ""
                         : static_cast<const link_map*>(module)->l_name;
  std::error_code ignored_error;
  return std::filesystem::canonical(*name == '\0' ? "/proc/self/exe" : name, ignored_error).parent_path();
}

Subprocess::Subprocess(const std::filesystem::path& program, std::vector<std::string> arguments,
                       std::chrono::milliseconds timeout)
    : Subprocess(program, std::move(arguments), timeout, create_socket_pair()) {}

Subprocess::Subprocess(const std::filesystem::path& program, std::vector<std::string> arguments,
                       std::chrono::milliseconds timeout, SocketPair sockets)
    : socket_(std::move(sockets.first)), timeout_(timeout) {
  SpawnSettings settings;
  settings.redirect_streams(sockets.second.get());
  settings.reset_signals();
  arguments.insert(arguments.begin(), program.string());
  std::vector<char*> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(), [](std::string& argument) { return argument.data(); });
  const int error =
      ::posix_spawn(&pid_, argv[0], &settings.actions, &settings.attributes, argv.data(), environ);
  if (error != 0) throw_error("cannot start {}: {}", program.string(), describe_error_number(error));
}

Subprocess::~Subprocess() {
  // If the process was reaped elsewhere, its id may now be another's, so only a running child is killed.
  if (pid_ == 0 || ::waitpid(pid_, nullptr, WNOHANG) != 0) return;
  ::kill(pid_, SIGKILL);
  wait_for_exit();
}

void Subprocess::wait_for_socket(short events) const {
  using namespace std::chrono;
  pollfd request{socket_.get(), events, 0};
  for (int ready_count = 0; ready_count <= 0;) {
    const milliseconds remaining = timeout_ - duration_cast<milliseconds>(steady_clock::now() - start_time_);
    if (remaining <= 0ms) throw_error("the helper program exceeded its timeout of {} ms", timeout_.count());
    ready_count = ::poll(&request, 1, static_cast<int>(std::min<milliseconds>(remaining, 1h).count()));
    if (ready_count < 0 && errno != EINTR) throw_errno();
  }
}

void Subprocess::write_input(std::string_view bytes) {
  while (!bytes.empty()) {
    wait_for_socket(POLLOUT);
    const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EPIPE || errno == ECONNRESET) {
      break;
    } else if (errno != EINTR && errno != EAGAIN) {
      throw_errno();
    }
  }
  ::shutdown(socket_.get(), SHUT_WR);
}

std::string Subprocess::read_output(std::size_t max_bytes) {
  std::string output;
  std::vector<char> buffer(std::size_t{1} << 16U);
  while (output.size() <= max_bytes) {
    wait_for_socket(POLLIN);
    const ssize_t count = ::recv(socket_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    // ECONNRESET follows the output of a process that ended with unread input.
    if (count == 0 || (count < 0 && errno == ECONNRESET)) return output;
    if (count > 0) {
      output.append(buffer.data(), count);
    } else if (errno != EINTR && errno != EAGAIN) {
      throw_errno();
    }
  }
  throw_error("the output of the helper program exceeds the limit of {} bytes", max_bytes);
}

std::optional<int> Subprocess::wait_for_exit() {
  if (pid_ == 0) return std::nullopt;
  int status = 0;
  pid_t result = 0;
  while ((result = ::waitpid(pid_, &status, 0)) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return result < 0 ? std::nullopt : std::optional(status);
}

}  // namespace orrery::detail
