// One reader for each model format. Each throws Error with only the cause; read_model prefixes the path.
#pragma once

#include <orrery/assets/read_model.hpp>

#include "assets/read_progress.hpp"

#include <string_view>

namespace orrery::detail::assets {

/// The input of a reader. `bytes` is the contents of `path`, and is not empty.
struct ModelFile {
  const std::filesystem::path& path;
  std::string_view bytes;
  const ReadOptions& options;
  ReadProgress& progress;
};

Model read_obj(const ModelFile& file);
Model read_stl(const ModelFile& file);
Model read_ply(const ModelFile& file);
Model read_off(const ModelFile& file);
Model read_gltf(const ModelFile& file);
Model read_collada(const ModelFile& file);
Model read_fbx(const ModelFile& file);

}  // namespace orrery::detail::assets
