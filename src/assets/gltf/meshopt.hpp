// Buffer views that EXT_meshopt_compression or KHR_meshopt_compression compresses.
#pragma once

#include <string>
#include <string_view>

namespace orrery::detail::assets {

/// Compressed bytes, and the members of the extension object that describe them.
struct MeshoptStream {
  std::string_view bytes;
  std::string_view mode;
  /// Empty means "NONE".
  std::string_view filter;
  std::size_t count;
  std::size_t stride;
};

/// Returns the decoded size of `stream` in bytes. Throws Error if its parameters violate the specification,
/// or its bytes are too few for its count.
std::size_t validate_meshopt_stream(const MeshoptStream& stream);

/// Returns the decoded and filtered elements of `stream`, which must have passed `validate_meshopt_stream`.
/// Throws Error if its bytes are malformed.
std::string decode_meshopt_stream(const MeshoptStream& stream);

}  // namespace orrery::detail::assets
