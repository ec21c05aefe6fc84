// Draco's mesh decoder, with checks on the counts that it allocates for before it reads their data.
#pragma once

#include "assets/gltf/document.hpp"

#include <memory>

namespace draco {
class Mesh;
}

namespace orrery::detail::assets {

/// Decodes the Draco bitstream `bytes`. Throws Error if it is malformed, or declares more than
/// `max_triangle_count` triangles or more data than `document` allows.
std::shared_ptr<const draco::Mesh> decode_draco_mesh(std::string_view bytes, std::size_t max_triangle_count,
                                                     GltfDocument& document);

}  // namespace orrery::detail::assets
