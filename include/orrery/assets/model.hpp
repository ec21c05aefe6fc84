#pragma once

#include <orrery/assets/camera.hpp>
#include <orrery/assets/light.hpp>
#include <orrery/assets/material.hpp>
#include <orrery/assets/structure.hpp>

#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace orrery {

/// Four joint influences for each vertex of a mesh.
struct JointSet {
  /// For each vertex, four indices into `Skin::joints`.
  std::vector<glm::u16vec4> joints;
  /// For each vertex, the weight of each of those joints. An unused influence has the weight 0.
  std::vector<glm::vec4> weights;
};

/// A blend shape: offsets that are multiplied by a weight and added to a mesh's vertices, before skinning.
/// Each array is either empty or has one element for each vertex.
struct MorphTarget {
  /// The name, which may be empty.
  std::string name;
  /// The weight in the default pose, unless `ModelNode::morph_weights` has one.
  float default_weight = 0;
  /// The offsets of `Mesh::positions`.
  std::vector<glm::vec3> positions{};
  /// The offsets of `Mesh::normals`.
  std::vector<glm::vec3> normals{};
  /// The offsets of the xyz of `Mesh::tangents`.
  std::vector<glm::vec3> tangents{};
};

/// An indexed triangle mesh or a point cloud. Each optional attribute (`normals`, `uvs`, `second_uvs`,
/// `colors`, `tangents`) is either empty or has one element for each position.
struct Mesh {
  /// Finite vertex positions in mesh space. They include the vertices of points and lines, which no triangle
  /// references.
  std::vector<glm::vec3> positions;
  /// Triples of indices into `positions`, with the file's winding order. Empty for a point cloud.
  std::vector<glm::uvec3> triangles;
  /// An upper bound on the distance, in mesh units, by which rounding to floats and welding moved any
  /// position from its value in the file. For a generated mesh, it includes the tessellation error.
  float rounding = 0;

  /// Unit vertex normals in mesh space.
  std::vector<glm::vec3> normals{};
  /// Texture coordinates: (0, 0) is an image's top left corner, and (1, 1) its bottom right.
  std::vector<glm::vec2> uvs{};
  /// A second set of texture coordinates, for textures whose `Texture::uv_set` is 1.
  std::vector<glm::vec2> second_uvs{};
  /// Linear RGBA vertex colours, which multiply the material's base colour.
  std::vector<glm::vec4> colors{};
  /// Unit tangents in xyz, along increasing u, and the handedness in w, which is 1 or -1. The bitangent `w *
  /// cross(normal, tangent)` points toward the top of the image.
  std::vector<glm::vec4> tangents{};

  /// Line segments, as pairs of indices into `positions`. Empty without `ReadOptions::appearance`.
  std::vector<glm::uvec2> lines{};
  /// The indices into `positions` of the vertices that are drawn as points. Empty without
  /// `ReadOptions::appearance`.
  std::vector<std::uint32_t> points{};

  /// The joint influences, four to a set. Over all sets, a vertex's weights sum to 1, or are all 0 if it
  /// keeps its position. Only the meshes in `Model::bind_meshes` have them.
  std::vector<JointSet> joint_sets{};
  /// The morph targets. Only the meshes in `Model::bind_meshes` have them.
  std::vector<MorphTarget> morph_targets{};
};

/// A reference to a mesh, with its own transform, part and material.
struct Instance {
  std::uint32_t mesh = 0;  ///< An index into `Model::meshes`.
  std::uint32_t part = 0;  ///< An index into `Model::parts`.
  /// The affine transform from mesh space to the file's world space. Apply it for every format: a mesh that
  /// is too far from the origin for float precision is stored relative to its centre, and this transform
  /// includes that offset.
  glm::dmat4 transform{1};
  /// An index into `Model::materials`, or no value for the default material.
  std::optional<std::uint32_t> material{};
  /// The index in `Model::nodes` of the node that has the mesh, or no value if the format has no nodes.
  std::optional<std::uint32_t> node{};
};

/// The contents of a model file. `meshes` and `instances` are its default pose: the visible nodes at their
/// own transforms, morphed and skinned, with no clip applied.
struct Model {
  /// The meshes, each stored once however many instances use it.
  std::vector<Mesh> meshes;
  /// The instances of the meshes, in the file's world space.
  std::vector<Instance> instances;
  /// The names of the groups, solids or nodes that contain geometry, in file order. They need not be unique.
  std::vector<std::string> parts;
  /// Problems that did not prevent reading, such as a missing material file. Each starts with the file's
  /// path.
  std::vector<std::string> warnings;

  /// The materials that the instances use. Empty without `ReadOptions::appearance`.
  std::vector<Material> materials{};
  /// The cameras, in the file's world space. Empty without `ReadOptions::appearance`.
  std::vector<Camera> cameras{};
  /// The lights, in the file's world space. Empty without `ReadOptions::appearance`.
  std::vector<Light> lights{};
  /// The paths of the external images that the file's materials reference, whether or not they exist. Empty
  /// without `ReadOptions::appearance`.
  std::vector<std::filesystem::path> image_files{};
  /// The paths of the other external files that were read: glTF buffers and, with `ReadOptions::appearance`,
  /// MTL files.
  std::vector<std::filesystem::path> auxiliary_files{};

  /// The node tree of a glTF, COLLADA or FBX file, with parents before their children.
  std::vector<ModelNode> nodes{};
  /// The meshes of the nodes, including hidden nodes. Empty without `ReadOptions::animation`.
  std::vector<Attachment> attachments{};
  /// The skinned and morphed meshes in their bind pose. Empty without `ReadOptions::animation`.
  std::vector<Mesh> bind_meshes{};
  /// The skins. Empty without `ReadOptions::animation`.
  std::vector<Skin> skins{};
  /// The animation clips, in file order. Empty without `ReadOptions::animation`.
  std::vector<AnimationClip> clips{};

  /// Whether +Y is known to be up: true for glTF and FBX, and for COLLADA with `ReadOptions::turn_up_axis`.
  bool is_y_up = false;

  /// Returns the number of vertices, summed over the instances. Throws Error if an `Instance::mesh` is out of
  /// range.
  [[nodiscard]] std::size_t vertex_count() const;
  /// Returns the number of triangles, summed over the instances. Throws Error if an `Instance::mesh` is out
  /// of range.
  [[nodiscard]] std::size_t triangle_count() const;
};

/// Returns a copy of `model` with only its positions, triangles, rounding, instances, parts and `is_y_up`.
[[nodiscard]] Model geometry_of(const Model& model);

/// Merges the positions and triangles of every instance of `model` into one mesh in world space. `origin` is
/// subtracted before rounding to floats, and mirrored instances have their winding reversed. Throws Error if
/// a mesh or vertex index is out of range, a position is not finite, or the result exceeds
/// `model_limits::vertices`, `model_limits::triangles` or the range of a float.
[[nodiscard]] Mesh flatten(const Model& model, const glm::dvec3& origin = glm::dvec3(0));

}  // namespace orrery
