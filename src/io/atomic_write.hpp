#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <utility>

namespace orrery::detail {

/// Implements `orrery::write_file`: replaces `file` with `bytes` through a temporary file and a rename.
void write_file_atomically(const std::filesystem::path& file, std::string_view bytes);

/// Implements `orrery::write_files` for `files`, which are pairs of a path and its bytes. It writes a
/// temporary file for each before it renames any, and reverts the renames if one fails.
void write_files_atomically(std::span<const std::pair<std::filesystem::path, std::string_view>> files);

}  // namespace orrery::detail
