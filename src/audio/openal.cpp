#include "audio/openal.hpp"

#include <dlfcn.h>

#include <optional>

namespace orrery::detail::audio {

const OpenAl* load_openal() {
  static const std::optional<OpenAl> functions = []() -> std::optional<OpenAl> {
    void* library = ::dlopen("libopenal.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) return std::nullopt;
    OpenAl table{};
    bool is_complete = true;
    const auto load_function = [&]<class Function>(Function& function, const char* name) {
      function = reinterpret_cast<Function>(::dlsym(library, name));
      is_complete = is_complete && function != nullptr;
    };
#define ORRERY_LOAD_FUNCTION(name) load_function(table.name, #name);
    ORRERY_FOR_EACH_OPENAL_FUNCTION(ORRERY_LOAD_FUNCTION)
#undef ORRERY_LOAD_FUNCTION
    return is_complete ? std::optional(table) : std::nullopt;
  }();
  return functions ? &*functions : nullptr;
}

}  // namespace orrery::detail::audio
