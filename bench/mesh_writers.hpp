// Minimal writers that generate the input of the files suite. They write to `stream`, and expect a `mesh`
// that surrounds the origin, because they use the direction of a vertex from the origin as its normal.
#pragma once

#include <orrery/assets/model.hpp>

#include <ostream>

namespace orrery::bench {

using MeshWriter = void (*)(std::ostream& stream, const Mesh& mesh);

void write_obj(std::ostream& stream, const Mesh& mesh);
void write_text_stl(std::ostream& stream, const Mesh& mesh);
void write_binary_stl(std::ostream& stream, const Mesh& mesh);
void write_text_ply(std::ostream& stream, const Mesh& mesh);
void write_binary_ply(std::ostream& stream, const Mesh& mesh);
void write_glb(std::ostream& stream, const Mesh& mesh);
void write_binary_fbx(std::ostream& stream, const Mesh& mesh);
void write_collada(std::ostream& stream, const Mesh& mesh);

}  // namespace orrery::bench
