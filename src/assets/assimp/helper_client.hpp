// Assimp can crash or hang on a malformed file, and takes milliseconds to load, so it runs in a helper
// program.
#pragma once

#include "assets/material/material_desc.hpp"

#include <set>

namespace orrery::detail::assets::assimp {

/// Sends `request` to a new helper process, and returns its reply. Throws Error if the program is not found,
/// naming each path that was tried, or if it crashes or exceeds a limit.
std::string run_helper(std::string_view request);

/// Returns the `material_count` materials in `reply`, with image paths resolved against `directory`, and adds
/// to `warnings`. Throws Error if the reply is invalid or reports an error.
MaterialSet parse_reply(std::string_view reply, std::size_t material_count,
                        const std::filesystem::path& directory, std::set<std::string>& warnings);

}  // namespace orrery::detail::assets::assimp
