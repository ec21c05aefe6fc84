#pragma once

#include <filesystem>
#include <string>

namespace orrery::detail {

/// Returns the text of `file` without its byte-order mark, converted to UTF-8 if the mark was UTF-16's.
/// Throws Error if the file cannot be read, is empty, or is larger than `max_bytes`.
std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes = 64'000'000);

}  // namespace orrery::detail
