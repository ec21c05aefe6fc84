// The files suite: `orrery bounds`, from process start to exit, against `assimp info` without
// post-processing.
#include <orrery/assets.hpp>
#include <orrery/core/error.hpp>
#include <orrery/proxies/model_bounds.hpp>

#include "mesh_writers.hpp"
#include "suites.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <fstream>

namespace orrery::bench {
namespace {

namespace fs = std::filesystem;

/// A program name followed by its arguments.
using CommandLine = std::vector<std::string>;

/// Runs `command` with its standard output redirected to `output_path`. Returns whether it exited with status
/// 0.
bool run_command(CommandLine command, const fs::path& output_path) {
  std::vector<char*> argv(command.size() + 1);
  std::ranges::transform(command, argv.begin(), [](std::string& argument) { return argument.data(); });
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output_path.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  const int spawn_error = ::posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  int wait_status = 0;
  return spawn_error == 0 && ::waitpid(child, &wait_status, 0) == child && wait_status == 0;
}

/// Returns a radially displaced sphere of about `resolution` squared triangles, as a substitute for a 3D
/// scan.
Mesh make_synthetic_scan(std::uint32_t resolution) {
  Mesh mesh = make_ball(1, resolution);
  for (glm::vec3& position : mesh.positions)
    position *= 100 + 20 * std::sin(5 * position.x + 1) * std::cos(4 * position.y + 3 * position.z);
  return mesh;
}

/// Runs the suite's benchmarks, and owns a temporary directory for their input and output files.
class FileBenchmark {
 public:
  explicit FileBenchmark(Report& report) : report_(report) {
    std::string path_template = fs::temp_directory_path() / "orrery-XXXXXX";
    if (::mkdtemp(path_template.data()) == nullptr)
      throw Error("cannot create the temporary directory " + path_template);
    directory_ = path_template;
  }
  FileBenchmark(const FileBenchmark&) = delete;
  FileBenchmark& operator=(const FileBenchmark&) = delete;
  ~FileBenchmark() {
    std::error_code ignored_error;
    fs::remove_all(directory_, ignored_error);
  }

  /// Writes `mesh` to `file_name` in the temporary directory, and returns the file's path.
  [[nodiscard]] fs::path write_mesh_file(const std::string& file_name, const Mesh& mesh,
                                         MeshWriter writer) const {
    std::ofstream stream(directory_ / file_name, std::ios::binary);
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    writer(stream, mesh);
    return directory_ / file_name;
  }

  /// Benchmarks both commands on `model_path`, and checks that Orrery's reports `expected_radius`.
  void compare_with_assimp(const fs::path& model_path, double expected_radius, double target_ratio) {
    constexpr double relative_tolerance = 1e-5;
    const TimedFunction run_orrery = [&] {
      run_command({ORRERY_COMMAND, "bounds", "--json", model_path}, output_path());
    };
    run_orrery();
    const double radius = nlohmann::json::parse(std::ifstream(output_path()))["radius"];
    report_.check_result(
        std::abs(radius / expected_radius - 1) < relative_tolerance,
        std::format("{}: expected radius {}, got {}", model_path.string(), expected_radius, radius));

    const double size_mb = static_cast<double>(fs::file_size(model_path)) / 1e6;
    report_.time_and_add_row({.name = "files/bounds",
                              .input = model_path.filename(),
                              .peer = "assimp info",
                              .target_ratio = target_ratio,
                              .note = std::format("{:.1f} MB", size_mb)},
                             run_orrery, make_peer_runner({"assimp", "info", model_path, "-r"}));
  }

  /// Benchmarks one command on 1,000 small files, against the same command pinned to one core. Times are per
  /// file.
  void compare_batch_with_one_core() {
    constexpr std::uint32_t file_count = 1000;
    CommandLine command{ORRERY_COMMAND, "bounds"};
    for (std::uint32_t i = 0; i < file_count; ++i)
      command.push_back(
          write_mesh_file(std::format("{}.obj", i), make_synthetic_scan(20 + i % 50), write_obj));
    CommandLine pinned_command{"taskset", "-c", std::to_string(::sched_getcpu())};
    pinned_command.append_range(command);

    report_.check_result(run_command(command, output_path()), "files/batch: `orrery bounds` failed");
    report_.time_and_add_row(
        {.name = "files/batch", .input = "1,000 small OBJ files", .peer = "one core"},
        [&] { run_command(command, output_path()); }, make_peer_runner(pinned_command), file_count);
  }

 private:
  /// The file that receives each command's standard output.
  [[nodiscard]] fs::path output_path() const { return directory_ / "output"; }

  /// Returns a function that runs `command`, or an empty function if a trial run of `command` fails.
  [[nodiscard]] TimedFunction make_peer_runner(const CommandLine& command) const {
    if (!run_command(command, output_path())) return {};
    return [this, command] { run_command(command, output_path()); };
  }

  Report& report_;
  fs::path directory_;
};

}  // namespace

void run_files_suite(Report& report, std::span<const std::string> model_paths) {
  FileBenchmark benchmark(report);
  for (const std::string& path : model_paths)
    benchmark.compare_with_assimp(fs::absolute(path), enclosing_sphere(read_model(path)).radius,
                                  /*target_ratio=*/0);

  const Mesh large_mesh = make_synthetic_scan(1416);  // 2 million triangles.
  const double large_radius = enclosing_sphere(large_mesh.positions).radius;
  for (const auto& [file_name, writer] : {std::pair("text.obj", &write_obj),
                                          {"text.stl", write_text_stl},
                                          {"binary.stl", write_binary_stl},
                                          {"text.ply", write_text_ply},
                                          {"binary.ply", write_binary_ply},
                                          {"scan.glb", write_glb},
                                          {"scan.fbx", write_binary_fbx},
                                          {"scan.dae", write_collada}}) {
    const fs::path path = benchmark.write_mesh_file(file_name, large_mesh, writer);
    benchmark.compare_with_assimp(path, large_radius, /*target_ratio=*/2);
    fs::remove(path);
  }

  // Process startup dominates the time on a small file.
  const Mesh small_mesh = make_synthetic_scan(16);
  for (const auto& [file_name, writer] : {std::pair("small.stl", &write_binary_stl),
                                          {"small.fbx", write_binary_fbx},
                                          {"small.dae", write_collada}}) {
    benchmark.compare_with_assimp(benchmark.write_mesh_file(file_name, small_mesh, writer),
                                  enclosing_sphere(small_mesh.positions).radius, /*target_ratio=*/1);
  }
  benchmark.compare_batch_with_one_core();
}

}  // namespace orrery::bench
