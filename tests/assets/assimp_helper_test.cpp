// NOLINTBEGIN(concurrency-mt-unsafe): the environment changes only while the test has one thread
#include "assets/authoring_fixture.hpp"
#include "support/locale.hpp"

#include <pthread.h>

#include <csignal>
#include <future>
#include <thread>

namespace orrery::test {
namespace {

class AssimpHelper : public ModelReaderFixture {
 protected:
  void TearDown() override { ::unsetenv(variable); }

  /// Replaces the helper with the shell `script`.
  void install_stub(const std::string& script) {
    const std::filesystem::path path = directory.write_file("stub", "#!/bin/sh\n" + script + "\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    ::setenv(variable, path.c_str(), 1);
  }

  glm::vec4 read_color() { return read_model(file, {.appearance = true}).materials.at(0).color; }

  static constexpr const char* variable = "ORRERY_ASSIMP_HELPER";
  static constexpr glm::vec4 expected_color{0.25, 0.5, 0.75, 1};

  std::filesystem::path file = directory.write_file(
      "a.dae",
      replace_all(replace_all(collada_triangle, "<triangles ", "<triangles material='paint' "), "<scene>", R"(
<library_effects><effect id="effect"><profile_COMMON><technique><lambert>
<diffuse><color>0.25 0.5 0.75 1</color></diffuse></lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#effect"/></material></library_materials><scene>)"));
};

TEST_F(AssimpHelper, MissingHelperErrorNamesPath) {
  ::setenv(variable, (directory.path() / "absent").c_str(), 1);
  EXPECT_ERROR(read_color(), "was not found; it was sought at " + (directory.path() / "absent").string());
  EXPECT_EQ(read_model(file).triangle_count(), 1U);
}

TEST_F(AssimpHelper, FailuresAreErrors) {
  install_stub("kill -SEGV $$");
  EXPECT_ERROR(read_color(), "terminated the parser");
  install_stub("kill -XCPU $$");
  EXPECT_ERROR(read_color(), "time limit");
  install_stub("exit 127");
  EXPECT_ERROR(read_color(), "gave no valid reply and exited with status 127");
  install_stub("echo orrery-assimp 1");
  EXPECT_ERROR(read_color(), "truncated");
}

TEST_F(AssimpHelper, WorksInThreadedHostWithGlobalLocale) {
  const ScopedDecimalComma decimal_comma;
  const auto previous_handler = std::signal(SIGCHLD, SIG_IGN);
  {
    // This thread often holds the lock of the global locale, on which a forked child would deadlock.
    const std::jthread locale_user([](const std::stop_token& stop) {
      while (!stop.stop_requested()) static_cast<void>(std::locale());
    });
    std::vector<std::future<glm::vec4>> colors(6);
    for (auto& color : colors) color = std::async(std::launch::async, [&] { return read_color(); });
    for (auto& color : colors) EXPECT_EQ(color.get(), expected_color);
  }
  static_cast<void>(std::signal(SIGCHLD, previous_handler));
}

// fork() would copy the page tables of a large host, and inherit the locks of its other threads.
TEST_F(AssimpHelper, HostDoesNotFork) {
  static int fork_count = 0;
  ASSERT_EQ(::pthread_atfork([] { ++fork_count; }, nullptr, nullptr), 0);
  const int initial_count = fork_count;
  EXPECT_EQ(read_color(), expected_color);
  EXPECT_EQ(fork_count, initial_count);
}

TEST_F(AssimpHelper, HostDoesNotLoadAssimp) {
  EXPECT_EQ(read_color(), expected_color);
  EXPECT_THAT(read_file("/proc/self/maps"),
              testing::AllOf(testing::HasSubstr("libc"), testing::Not(testing::HasSubstr("libassimp"))));
}

}  // namespace
}  // namespace orrery::test
// NOLINTEND(concurrency-mt-unsafe)
