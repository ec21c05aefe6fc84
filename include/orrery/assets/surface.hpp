// Mesh validation, and generation of the vertex attributes that shading needs.
#pragma once

#include <orrery/assets/model.hpp>

namespace orrery {

/// Throws Error if `mesh` has a vertex index out of range, a non-empty attribute whose size differs from that
/// of `positions`, or a value that is not finite.
void check_mesh(const Mesh& mesh);

/// Replaces `mesh.normals` with angle-weighted vertex normals. They are smooth, also across vertices with
/// equal positions, except on edges where the face normals differ by more than `crease_angle` radians.
/// Vertices on those edges are duplicated; the triangles keep their order. If `mesh` had no normals, each
/// morph target gets the offsets that give the normals of its shape at a weight of 1. Throws Error if
/// `check_mesh` rejects `mesh`, or `crease_angle` is negative or NaN.
void add_normals(Mesh& mesh, float crease_angle = 0.7F);

/// Replaces `mesh.tangents` with tangents in the MikkTSpace convention, which glTF and most texture bakers
/// follow. `uv_set` is 0 for `mesh.uvs`, or 1 for `mesh.second_uvs`. A vertex that needs several tangents is
/// duplicated; the triangles keep their order. Throws Error if `check_mesh` rejects `mesh`, or it lacks
/// normals or that UV set.
void add_tangents(Mesh& mesh, std::uint8_t uv_set = 0);

/// Replaces `mesh.uvs` with a box projection: each triangle is projected along the axis direction nearest to
/// its normal, with the image upright and not mirrored. The image repeats every `tile_size` mesh units.
/// Vertices on seams are duplicated; the triangles keep their order. Throws Error if `check_mesh` rejects
/// `mesh`, or `tile_size` is not positive and finite, or is so small that a coordinate overflows.
void add_box_uvs(Mesh& mesh, float tile_size = 1);

}  // namespace orrery
