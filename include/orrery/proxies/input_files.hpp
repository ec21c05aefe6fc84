// Protects the files of a model or a robot from being overwritten by an output.
#pragma once

#include <orrery/assets/write_file.hpp>
#include <orrery/robot/robot.hpp>

namespace orrery {

/// Throws Error if `input` and `output` are the same file, under any names.
void check_output_is_not_input(const std::filesystem::path& input, const std::filesystem::path& output);

/// The files that a model or a robot consists of, which no output may overwrite.
class InputFiles {
 public:
  /// Lists `file`, from which `model` was read, and its buffers, materials and textures.
  InputFiles(const std::filesystem::path& file, const Model& model);
  /// Lists the URDF of `robot`, its mesh files, and the buffers, materials and textures of those that were
  /// read.
  explicit InputFiles(const Robot& robot);

  /// Adds `file`, such as the source of a result, to the list.
  void add_file(const std::filesystem::path& file) { files_.push_back(file); }

  /// Throws Error if `output_file` is one of the files, under any name. If it exists, the first call reads
  /// the models again, to find their materials and textures.
  void check_output(const std::filesystem::path& output_file);

  /// Writes all of `outputs` or none, as `write_files` does. Throws Error if one of them is an input.
  void write_outputs(std::span<const OutputFile> outputs);

 private:
  std::vector<std::filesystem::path> files_;
  /// The model files whose materials and textures are not yet in `files_`.
  std::vector<std::filesystem::path> pending_model_files_;
};

}  // namespace orrery
