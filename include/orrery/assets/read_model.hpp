#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/core/cancelled.hpp>

#include <cstddef>
#include <filesystem>
#include <functional>

namespace orrery {

/// The limits above which `read_model` throws Error.
namespace model_limits {
/// The maximum number of vertices. Each mesh counts once, however many instances it has.
inline constexpr std::size_t vertices = 300'000'000;
/// The maximum number of triangles. Each mesh counts once, however many instances it has.
inline constexpr std::size_t triangles = 100'000'000;
/// The maximum number of mesh instances.
inline constexpr std::size_t instances = 10'000'000;
/// The maximum number of vertices in one polygon.
inline constexpr std::size_t polygon_corners = 100'000;
/// The maximum nesting depth of a glTF file's JSON.
inline constexpr std::size_t json_depth = 128;
/// The maximum number of texels (4 GiB) in the images that the materials use and those derived from them.
inline constexpr std::size_t texels = std::size_t{1} << 30U;
/// The maximum number of values (2 GiB as floats) in joint weights, morph targets and keyframes. A mesh's
/// values count once for each distinct pose in which the nodes show it.
inline constexpr std::size_t animation_values = std::size_t{1} << 29U;
}  // namespace model_limits

/// Options for `read_model`.
struct ReadOptions {
  /// Whether to weld the vertices of an STL file, which stores three for each triangle. Welding merges equal
  /// positions, and closes cracks no wider than rounding error. Disable it to read faster when only the
  /// positions are needed.
  bool weld = true;
  /// Whether to rotate a COLLADA file's up axis to +Y. Disable it to keep the file's axes, as ROS does. Units
  /// are converted in either case.
  bool turn_up_axis = true;
  /// Whether to read the data for rendering too: vertex attributes, materials, textures, cameras and lights.
  bool appearance = false;
  /// Whether to keep the data for other poses than the default: `Model::attachments`, `Model::bind_meshes`,
  /// `Model::skins` and `Model::clips`.
  bool animation = false;
  /// Whether to read the hidden nodes of a glTF, COLLADA or FBX file as visible, as ROS does.
  bool ignore_visibility = false;
  /// An optional callback that receives the completed fraction of the work, from 0 to 1, and returns false to
  /// cancel. It runs on the calling thread: for each MiB of an OBJ, STL, PLY or OFF file, and for each node
  /// of the other formats.
  std::function<bool(double)> progress{};
};

/// Reads the OBJ, STL, PLY, OFF, glTF, GLB, COLLADA or FBX model in `file`. The extension selects the format,
/// ignoring case. COLLADA and FBX are converted to metres with +Y up; other formats keep their coordinates.
/// Textures are opened only with `options.appearance`, and an unreadable one adds a warning.
///
/// Throws Error, with the path and the cause, if the file is unreadable or malformed, exceeds one of
/// `model_limits`, or has no geometry. With `options.appearance`, the materials of a COLLADA file are read by
/// the helper program orrery-assimp, and it is an error if that is not found. No function calls fork().
/// Throws Cancelled if `options.progress` returns false.
[[nodiscard]] Model read_model(const std::filesystem::path& file, const ReadOptions& options = {});

}  // namespace orrery
