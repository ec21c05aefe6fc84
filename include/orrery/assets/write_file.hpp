#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace orrery {

/// Atomically replaces the contents of `file` with `bytes`: if the disk fills or the process is interrupted,
/// an existing file is unchanged. An existing file keeps its permissions, and a symbolic link is followed. A
/// pipe or a device is written in place. Throws Error with the path and the cause.
void write_file(const std::filesystem::path& file, std::string_view bytes);

/// A file to write.
struct OutputFile {
  /// The destination. Its directory must exist.
  std::filesystem::path path;
  /// The complete contents.
  std::string bytes;
};

/// Writes all of `files` or none: after an error, existing files are unchanged and no new one remains.
/// Permissions and symbolic links are handled as by `write_file`. Throws Error with the path and the cause,
/// which includes a pipe or a device among several files.
void write_files(std::span<const OutputFile> files);

}  // namespace orrery
