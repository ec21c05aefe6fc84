// Gives orrery::assets the path of its helper program, which the package has below the extension module.
#include "io/subprocess.hpp"

extern "C" const char* orrery_get_linked_helper_path() {
  static const std::filesystem::path path =
      orrery::detail::find_module_directory() / "libexec/orrery/orrery-assimp";
  return path.c_str();
}
