#include "support/errors.hpp"
#include "support/files.hpp"

#include <orrery/assets/write_file.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

namespace orrery::test {
namespace {

namespace fs = std::filesystem;

void raise_interrupt(int /*signal*/) {
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
}

class WriteFile : public testing::Test {
 protected:
  [[nodiscard]] fs::path get_path(const char* name) const { return directory.path() / name; }

  /// Runs in a child process. Writes 10,000 bytes under a file size limit of 4,096, so that `signal_handler`
  /// receives SIGXFSZ during the write. After an Error, prints it and exits with status 1.
  [[noreturn]] void write_past_size_limit(const char* name, void (*signal_handler)(int)) const {
    const rlimit size_limit{4096, 4096};
    setrlimit(RLIMIT_FSIZE, &size_limit);
    std::signal(SIGXFSZ, signal_handler);
    try {
      write_file(get_path(name), std::string(10'000, 'x'));
    } catch (const Error& error) {
      std::fputs(error.what(), stderr);
      _exit(1);
    }
    _exit(0);
  }

  void expect_directory_unchanged() const {
    EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(directory.path()), {}),
                testing::ElementsAre(existing_file));
    EXPECT_EQ(read_file(existing_file), "old");
  }

  TemporaryDirectory directory;
  fs::path existing_file = directory.write_file("old", "old");
};

TEST_F(WriteFile, AtomicOnFullDiskOrSignal) {
  for (const char* name : {"old", "new"}) {
    EXPECT_EXIT(write_past_size_limit(name, SIG_IGN), testing::ExitedWithCode(1), "File too large");
    EXPECT_EXIT(write_past_size_limit(name, raise_interrupt), testing::KilledBySignal(SIGINT), "");
    EXPECT_EXIT(write_past_size_limit(name, [](int) { std::raise(SIGTERM); }),
                testing::KilledBySignal(SIGTERM), "");
    expect_directory_unchanged();
  }
}

TEST_F(WriteFile, RejectsUnwritablePath) {
  EXPECT_ERROR(write_file(get_path("missing/s.json"), "x"), "s.json: No such file");
  EXPECT_ERROR(write_file(directory.path(), "x"), "directory");
  fs::permissions(existing_file, fs::perms{0666});
  fs::permissions(directory.path(), fs::perms{0555});
  const auto write_unprivileged = [&](const char* name) {
    if (geteuid() != 0 || setuid(65534) == 0) write_past_size_limit(name, SIG_IGN);
  };
  for (const char* name : {"old", "new"})
    EXPECT_EXIT(write_unprivileged(name), testing::ExitedWithCode(1), "Permission denied");
  fs::permissions(directory.path(), fs::perms::owner_all);
  expect_directory_unchanged();
}

TEST_F(WriteFile, WritesAllFilesOrNone) {
  std::vector<OutputFile> files{{existing_file, "a"}, {get_path("new"), "b"}, {get_path("missing/c"), "c"}};
  EXPECT_ERROR(write_files(files), "missing/c: No such file");
  expect_directory_unchanged();
  files.back().path = directory.path();
  EXPECT_ERROR(write_files(files), "is not a regular file");
  expect_directory_unchanged();

  files.pop_back();
  write_files(files);
  EXPECT_EQ(read_file(existing_file) + read_file(get_path("new")), "ab");
  EXPECT_EQ(std::distance(fs::directory_iterator(directory.path()), {}), 2);
}

TEST_F(WriteFile, PreservesSymlinksAndPermissions) {
  fs::permissions(existing_file, fs::perms{0640});
  for (const char* target : {"old", "absent"}) {
    fs::create_symlink(target, get_path("link"));
    write_file(get_path("link"), "new");
    EXPECT_EQ(read_file(get_path(target)), "new");
    fs::remove(get_path("link"));
  }
  EXPECT_EQ(fs::status(existing_file).permissions(), fs::perms{0640});
  EXPECT_EQ(std::distance(fs::directory_iterator(directory.path()), {}), 2);
  fs::create_symlink("loop", get_path("loop"));
  EXPECT_ERROR(write_file(get_path("loop"), "x"), "symbolic links");
}

}  // namespace
}  // namespace orrery::test
