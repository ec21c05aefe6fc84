#include <orrery/assets/read_model.hpp>
#include <orrery/core/error.hpp>
#include <orrery/proxies/input_files.hpp>

#include <utility>

namespace orrery {

void check_output_is_not_input(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code ignored;  // Set if a file does not exist, in which case the two differ.
  if (std::filesystem::equivalent(input, output, ignored))
    throw Error(output.string() + ": the output path is an input file, and will not be overwritten");
}

InputFiles::InputFiles(const std::filesystem::path& file, const Model& model)
    : files_{file}, pending_model_files_{file} {
  files_.append_range(model.auxiliary_files);
}

InputFiles::InputFiles(const Robot& robot) : files_{robot.file}, pending_model_files_(robot.mesh_files) {
  files_.append_range(robot.mesh_files);
  files_.append_range(robot.unused_mesh_files);
}

void InputFiles::check_output(const std::filesystem::path& output_file) {
  if (std::error_code ignored; !std::filesystem::exists(output_file, ignored)) return;
  for (const std::filesystem::path& file : std::exchange(pending_model_files_, {})) {
    try {
      const Model model = read_model(file, {.appearance = true});
      files_.append_range(model.auxiliary_files);
      files_.append_range(model.image_files);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): only the geometry has to be valid
    }
  }
  for (const std::filesystem::path& file : files_) check_output_is_not_input(file, output_file);
}

void InputFiles::write_outputs(std::span<const OutputFile> outputs) {
  for (const OutputFile& output : outputs) check_output(output.path);
  write_files(outputs);
}

}  // namespace orrery
