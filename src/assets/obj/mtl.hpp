#pragma once

#include "assets/material/material_desc.hpp"

#include <set>

namespace orrery::detail::assets {

/// The materials in the MTL files of one OBJ. An error in an MTL file becomes a warning.
class MtlLibrary {
 public:
  /// Reads the MTL file `name`, resolved against `directory`. Returns false if it does not exist.
  bool read(const std::filesystem::path& directory, const std::string& name);

  /// Suppresses the warning about undefined materials, because their file has already been reported.
  void suppress_undefined_warning() { is_undefined_warning_suppressed_ = true; }

  /// Returns the index in `Model::materials` of the material `name`, or no value if it is undefined.
  std::optional<std::uint32_t> use_material(const std::string& name);

  /// Adds the used materials, the paths of the files and the warnings to `model`.
  void finish(Model& model);

 private:
  struct Entry {
    MaterialDesc desc;
    std::optional<std::uint32_t> index{};
  };

  std::set<std::filesystem::path> files_;
  std::map<std::string, Entry> entries_;
  MaterialSet material_set_;
  std::vector<std::string> warnings_;
  bool is_undefined_warning_suppressed_ = false;
};

}  // namespace orrery::detail::assets
