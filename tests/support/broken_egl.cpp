// A stub libglvnd EGL driver whose only device fails to initialise, like a GPU with no kernel module.
#include <glvnd/libeglabi.h>

#include <map>
#include <string_view>

namespace {

int device = 0;

/// Converts a captureless lambda to an untyped function pointer.
template <class Function>
void* to_function_pointer(Function function) {
  return reinterpret_cast<void*>(+function);
}

/// Any function that is not in the table returns EGL_FALSE.
void* get_proc_address(const char* name) {
  static const std::map<std::string_view, void*> functions{
      {"eglQueryString",
       to_function_pointer([](EGLDisplay, EGLint) { return "EGL_EXT_device_base EGL_EXT_platform_base"; })},
      {"eglQueryDeviceStringEXT", to_function_pointer([](EGLDeviceEXT, EGLint) { return ""; })},
      {"eglGetError", to_function_pointer([] { return EGLint{EGL_NOT_INITIALIZED}; })},
      {"eglQueryDevicesEXT", to_function_pointer([](EGLint, EGLDeviceEXT* devices, EGLint* count) {
         if (devices != nullptr) *devices = &device;
         *count = 1;
         return EGLBoolean{EGL_TRUE};
       })}};
  return functions.contains(name) ? functions.at(name)
                                  : to_function_pointer([] { return EGLBoolean{EGL_FALSE}; });
}

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-*): the name is libglvnd's
extern "C" EGLBoolean __egl_Main(uint32_t /*version*/, const __EGLapiExports* /*exports*/,
                                 __EGLvendorInfo* /*vendor*/, __EGLapiImports* imports) {
  imports->getPlatformDisplay = [](EGLenum, void* native, const EGLAttrib*) {
    return native == &device ? native : nullptr;
  };
  imports->getSupportsAPI = [](EGLenum) { return EGLBoolean{EGL_TRUE}; };
  imports->getVendorString = [](int) { return "EGL_EXT_platform_device"; };
  imports->getProcAddress = get_proc_address;
  imports->getDispatchAddress = [](const char* name) {
    return std::string_view(name) == "eglQueryDeviceStringEXT" ? get_proc_address(name) : nullptr;
  };
  imports->setDispatchIndex = [](const char*, int) {};
  return EGL_TRUE;
}
