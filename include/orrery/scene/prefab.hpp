// Meshes and models, preprocessed for rendering.
#pragma once

#include <orrery/assets/levels.hpp>
#include <orrery/collision/shape.hpp>

#include <filesystem>

namespace orrery {

namespace detail::scene {
class PrefabRig;
}  // namespace detail::scene

/// The preprocessing that Geometry's constructor applies to a mesh.
struct GeometryOptions {
  /// Whether to generate levels of detail (LODs) and reorder the triangles for the GPU. This takes about one
  /// second per million triangles.
  bool levels = true;
  /// The UV set (0 or 1) to generate tangents for, if the mesh has that set and no tangents. With
  /// `std::nullopt`, none are generated.
  std::optional<std::uint8_t> tangents = 0;
  /// The method that generates the LODs. `LodMethod::clustering` is several times as fast, and reorders
  /// the triangles only if their order is incoherent.
  LodMethod lod_method = LodMethod::edge_collapse;
};

/// An immutable mesh with its LODs and bounding sphere. Geometries of equal meshes and options share their
/// data, as copies do. Objects that share it and have equal materials are instanced.
class Geometry {
 public:
  /// Preprocesses `mesh` according to `options`, and generates normals if it has triangles but no normals.
  /// Throws Error if `mesh` has no triangles, lines or points, or fails `check_mesh`.
  explicit Geometry(Mesh mesh, const GeometryOptions& options = {});

  /// Returns the full-detail mesh. Preprocessing may have reordered its triangles.
  [[nodiscard]] const std::shared_ptr<const Mesh>& mesh() const { return mesh_; }
  /// Returns the simplified LODs, from finest to coarsest.
  [[nodiscard]] std::span<const Level> levels() const { return levels_; }
  /// Returns the minimal sphere that encloses the mesh's primitives and every LOD, in object space.
  [[nodiscard]] const Sphere& bounds() const { return bounds_; }
  /// Returns the mesh as a hollow collision shape, for ray casts. The first call builds it, and is
  /// thread-safe. Throws Error if the mesh has no triangles.
  [[nodiscard]] const Shape& shape() const;

 private:
  struct Data;

  /// Sets every member from `mesh`, without the asset cache.
  void preprocess(Mesh mesh, const GeometryOptions& options);

  std::shared_ptr<Data> data_;
  std::shared_ptr<const Mesh> mesh_;
  std::span<const Level> levels_;
  Sphere bounds_;
};

/// A model that is ready to be added to a Scene. Copies share their geometries and images.
struct Prefab {
  /// A submesh: one geometry with one material, and its instances.
  struct Piece {
    /// The mesh and its LODs.
    Geometry geometry;
    /// The material of every instance.
    Material material;
    /// Each instance's affine transform from the geometry's space to the prefab's.
    std::vector<glm::dmat4> transforms;
    /// For a prefab with a `rig`, each instance's index in `Model::attachments`. An instance without a valid
    /// one is never animated.
    std::vector<std::uint32_t> attachments{};
  };

  /// The model's submeshes.
  std::vector<Piece> pieces;
  /// The model's lights, in the prefab's space.
  std::vector<Light> lights;
  /// The model's cameras, in the prefab's space.
  std::vector<Camera> cameras;
  /// The warnings from reading the model, such as a missing texture.
  std::vector<std::string> warnings;
  /// The model's nodes, skins and clips, for `Scene::get_animator` and `Scene::find_node`. It is null unless
  /// the model has nodes and was read with `ReadOptions::animation`.
  std::shared_ptr<const detail::scene::PrefabRig> rig{};
  /// The uniform scale from the model space of `rig` to the prefab's space.
  double rig_scale = 1;
};

/// Converts `model` to a prefab, with LODs if `generate_lods` is set. Tangents are generated only for meshes
/// that have a normal map. A mesh far from its origin is recentred, and its transforms compensate.
/// A mesh with only vertices is drawn as points. Throws Error if a mesh fails `check_mesh`, or an instance's
/// mesh or material index is out of range.
[[nodiscard]] Prefab make_prefab(Model model, bool generate_lods = true,
                                 LodMethod lod_method = LodMethod::edge_collapse);

/// Reads the model `file` with its materials, lights, cameras and clips, and converts it to a prefab with
/// LODs. Throws Error, naming `file`, if `read_model` or `make_prefab` fails.
[[nodiscard]] Prefab read_prefab(const std::filesystem::path& file);

}  // namespace orrery
