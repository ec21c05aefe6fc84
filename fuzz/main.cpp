// libFuzzer's entry points. One executable contains every target: `--target=NAME` selects one, and `--list`
// prints their names.
#include "fuzz.hpp"

#include <algorithm>
#include <fstream>
#include <span>

namespace orrery::fuzz {
namespace {

FuzzTarget selected_target = nullptr;

/// Writes all seed files to the scratch directory, so that an input can refer to them, and copies the seeds
/// of `target_name` to ./corpus.
void install_seed_files(const std::string& target_name) {
  std::filesystem::create_directories(get_scratch_directory());
  std::filesystem::create_directories("corpus");
  for (const auto& [file_name, contents] : make_seed_files()) {
    write_scratch_file(file_name, contents);
    if (file_name.ends_with("." + target_name))
      std::ofstream("corpus/" + file_name, std::ios::binary) << contents;
  }
}

/// Selects the target that `arguments` name, and installs its seeds. If they name none, lists the targets and
/// exits: with status 0 for `--list`, and 2 otherwise.
void select_target(std::span<char*> arguments) {
  const auto has_argument = [&](const std::string& argument) {
    return std::ranges::contains(arguments, argument);
  };
  FuzzTargetMap targets = get_file_targets();
  targets.merge(get_gltf_targets());
  targets.merge(get_geometry_targets());
  for (const auto& [name, target] : targets) {
    if (!has_argument("--target=" + name)) continue;
    selected_target = target;
    install_seed_files(name);
    return;
  }

  const bool is_list_requested = has_argument("--list");
  if (!is_list_requested) std::cerr << "--target=NAME is required, where NAME is one of:\n";
  for (const auto& [name, target] : targets) std::cout << name << '\n';
  std::exit(is_list_requested ? 0 : 2);  // NOLINT(concurrency-mt-unsafe): no other thread has started
}

}  // namespace
}  // namespace orrery::fuzz

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's interface
extern "C" {

/// libFuzzer's default, byte-level mutator.
std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t max_size);

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  orrery::fuzz::select_target({*argv, static_cast<std::size_t>(*argc)});
  return 0;
}

/// Applies `mutate_text` with probability 3/4 to text and 1/4 to binary data, and otherwise the default
/// mutator.
std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t max_size, unsigned seed) {
  constexpr std::size_t min_text_size = 16;
  std::minstd_rand random(seed);
  const bool is_binary = std::string_view(data, size).contains('\0');
  if (size < min_text_size || random() % 4 < (is_binary ? 3U : 1U))
    return LLVMFuzzerMutate(data, size, max_size);
  return orrery::fuzz::mutate_text({data, size}, random).copy(data, max_size);
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    orrery::fuzz::selected_target({data, size});
  } catch (const orrery::Error& error) {
    orrery::fuzz::check_invariant(*error.what() != '\0', "an Error has a message");
  }
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
