#include "io/atomic_write.hpp"

#include "core/format.hpp"
#include "io/error_context.hpp"
#include "io/file_descriptor.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <deque>
#include <random>
#include <ranges>
#include <tuple>

namespace orrery::detail {
namespace {

namespace fs = std::filesystem;

/// Blocks the calling thread's signals for its lifetime, so that an interrupt cannot leave a temporary file
/// behind.
class SignalBlocker {
 public:
  SignalBlocker() {
    sigset_t all_signals;
    sigfillset(&all_signals);
    ::pthread_sigmask(SIG_BLOCK, &all_signals, &previous_mask_);
  }
  SignalBlocker(const SignalBlocker&) = delete;
  SignalBlocker& operator=(const SignalBlocker&) = delete;
  ~SignalBlocker() { ::pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr); }

 private:
  sigset_t previous_mask_{};
};

/// A random hidden path in the directory of `file`, which the destructor unlinks.
class TemporaryPath {
 public:
  explicit TemporaryPath(const fs::path& file) {
    std::random_device random;
    path_ = file.parent_path() / format_text(".orrery-{:08x}{:08x}", random(), random());
  }
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath() { ::unlink(path_.c_str()); }

  [[nodiscard]] const char* c_str() const { return path_.c_str(); }

 private:
  fs::path path_;
};

/// Writes `bytes` to `temporary` and syncs it. If `file` exists, first copies its owner and permissions.
void write_temporary_file(const FileDescriptor& temporary, const fs::path& file, std::string_view bytes) {
  if (struct stat status{}; ::stat(file.c_str(), &status) == 0) {
    // Failure is ignored: changing the owner needs privileges, and some file systems have no owners or modes.
    std::ignore = ::fchown(temporary.get(), status.st_uid, status.st_gid);
    std::ignore = ::fchmod(temporary.get(), status.st_mode & 0777U);
  }
  temporary.write_all(bytes);
  if (::fsync(temporary.get()) != 0) throw_errno();
}

/// Replaces `file` through an O_TMPFILE file, which the kernel deletes however the process ends. Returns
/// false if the system or the file system cannot create or link one.
bool replace_with_unnamed_file([[maybe_unused]] const fs::path& file,
                               [[maybe_unused]] std::string_view bytes) {
#ifdef O_TMPFILE
  const int descriptor = ::open((file.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) return false;
  const FileDescriptor temporary(descriptor);
  write_temporary_file(temporary, file, bytes);
  const std::string descriptor_path = format_text("/proc/self/fd/{}", descriptor);
  const auto link_as = [&](const char* name) {
    return ::linkat(AT_FDCWD, descriptor_path.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  };
  if (link_as(file.c_str())) return true;
  const SignalBlocker signal_blocker;
  const TemporaryPath temporary_path(file);  // linkat() cannot replace an existing file, but rename() can.
  if (!link_as(temporary_path.c_str())) return false;
  fs::rename(temporary_path.c_str(), file);
  return true;
#else
  return false;
#endif
}

/// Creates `temporary_path` with `bytes`, as the replacement for `file`.
void create_temporary_file(const TemporaryPath& temporary_path, const fs::path& file,
                           std::string_view bytes) {
  write_temporary_file(
      FileDescriptor(::open(temporary_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)), file,
      bytes);
}

void replace_file(const fs::path& file, std::string_view bytes) {
  if (replace_with_unnamed_file(file, bytes)) return;
  const SignalBlocker signal_blocker;
  const TemporaryPath temporary_path(file);
  create_temporary_file(temporary_path, file, bytes);
  fs::rename(temporary_path.c_str(), file);
}

/// Returns the path to replace in order to write `file`: the target of a symbolic link, even a dangling one.
/// Throws Error if that exists and is not a writable regular file.
fs::path resolve_target(const fs::path& file) {
  if (fs::exists(file)) {
    if (!fs::is_regular_file(file)) throw Error("the path exists, and is not a regular file");
    if (::access(file.c_str(), W_OK) != 0) throw_errno();
  }
  // The loop ends, because fs::exists has already thrown for a cycle of links.
  fs::path target = file;
  while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
  return target;
}

/// One file of a transaction. The constructor writes the new contents to a temporary file.
class StagedFile {
 public:
  StagedFile(const fs::path& file, std::string_view bytes)
      : target_(resolve_target(file)), replacement_(target_), backup_(target_) {
    create_temporary_file(replacement_, target_, bytes);
  }

  /// Moves any existing file to a backup, and the new file to the target path.
  void commit() {
    if (fs::exists(target_)) {
      fs::rename(target_, backup_.c_str());
      has_backup_ = true;
    }
    fs::rename(replacement_.c_str(), target_);
    is_committed_ = true;
  }

  /// Reverts the steps of `commit` that succeeded.
  void roll_back() const {
    std::error_code ignored_error;
    if (has_backup_) {
      fs::rename(backup_.c_str(), target_, ignored_error);
    } else if (is_committed_) {
      fs::remove(target_, ignored_error);
    }
  }

 private:
  fs::path target_;
  TemporaryPath replacement_;
  TemporaryPath backup_;
  bool has_backup_ = false;
  bool is_committed_ = false;
};

}  // namespace

void write_file_atomically(const fs::path& file, std::string_view bytes) {
  with_file_context(file, [&] {
    // A pipe or a device is written in place.
    if (fs::exists(file) && !fs::is_regular_file(file))
      return FileDescriptor(::open(file.c_str(), O_WRONLY | O_CLOEXEC)).write_all(bytes);
    replace_file(resolve_target(file), bytes);
  });
}

void write_files_atomically(std::span<const std::pair<fs::path, std::string_view>> files) {
  const SignalBlocker signal_blocker;
  std::deque<StagedFile> staged_files;
  for (const auto& [file, bytes] : files)
    with_file_context(file, [&] { staged_files.emplace_back(file, bytes); });
  try {
    for (std::size_t i = 0; i < files.size(); ++i)
      with_file_context(files[i].first, [&] { staged_files[i].commit(); });
  } catch (...) {
    for (const StagedFile& staged_file : std::views::reverse(staged_files)) staged_file.roll_back();
    throw;
  }
}

}  // namespace orrery::detail
