// RAII for POSIX file descriptors, and errno as an exception.
#pragma once

#include <orrery/core/error.hpp>

#include "io/error_context.hpp"

#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <utility>

namespace orrery::detail {

/// Throws Error with the system's message for the current errno.
[[noreturn]] inline void throw_errno() { throw Error(describe_error_number(errno)); }

/// Owns an open file descriptor, and closes it on destruction.
class FileDescriptor {
 public:
  /// Takes ownership of `descriptor`, the result of a call such as open(). Throws Error if it is negative.
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {
    if (descriptor < 0) throw_errno();
  }
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~FileDescriptor() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  [[nodiscard]] int get() const { return descriptor_; }

  /// Writes all of `bytes`, and retries after a partial write or EINTR. Throws Error on any other failure.
  void write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written_bytes = ::write(descriptor_, bytes.data(), bytes.size());
      if (written_bytes < 0 && errno != EINTR) throw_errno();
      if (written_bytes > 0) bytes.remove_prefix(written_bytes);
    }
  }

 private:
  int descriptor_;
};

}  // namespace orrery::detail
