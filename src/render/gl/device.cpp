#include <orrery/render/device.hpp>

#include "core/format.hpp"
#include "render/gl/gl.hpp"

#include <dlfcn.h>

#include <algorithm>

namespace orrery {

using namespace detail;
using namespace detail::render;

namespace {

std::string get_gl_string(GLenum name) {
  const GLubyte* value = glGetString(name);
  return value == nullptr ? "" : reinterpret_cast<const char*>(value);
}

/// Whether an OpenGL library can be loaded. Without one, libepoxy aborts at the first call.
bool has_opengl() {
#ifdef __linux__
  static const bool is_loaded =
      ::dlopen("libGL.so.1", RTLD_LAZY) != nullptr || ::dlopen("libOpenGL.so.0", RTLD_LAZY) != nullptr;
  return is_loaded;
#else
  return true;
#endif
}

}  // namespace

const std::array<Limits::Field, 8> Limits::fields{{
    {&Limits::varying_floats, "GL_MAX_VERTEX_OUTPUT_COMPONENTS", GL_MAX_VERTEX_OUTPUT_COMPONENTS},
    {&Limits::fragment_uniform_floats, "GL_MAX_FRAGMENT_UNIFORM_COMPONENTS",
     GL_MAX_FRAGMENT_UNIFORM_COMPONENTS},
    {&Limits::uniform_block_bytes, "GL_MAX_UNIFORM_BLOCK_SIZE", GL_MAX_UNIFORM_BLOCK_SIZE},
    {&Limits::texture_units, "GL_MAX_TEXTURE_IMAGE_UNITS", GL_MAX_TEXTURE_IMAGE_UNITS},
    {&Limits::texture_size, "GL_MAX_TEXTURE_SIZE", GL_MAX_TEXTURE_SIZE},
    {&Limits::texture_layers, "GL_MAX_ARRAY_TEXTURE_LAYERS", GL_MAX_ARRAY_TEXTURE_LAYERS},
    {&Limits::buffer_texels, "GL_MAX_TEXTURE_BUFFER_SIZE", GL_MAX_TEXTURE_BUFFER_SIZE},
    {&Limits::samples, "GL_MAX_SAMPLES", GL_MAX_SAMPLES},
}};

Device current_device() {
  if (!has_opengl()) throw Error("the OpenGL library is missing; on Debian or Ubuntu, install libgl1");
  if (get_gl_string(GL_VERSION).empty())
    throw Error("no OpenGL context is current; create a HeadlessContext or a Window first");
  Device device{get_gl_string(GL_VENDOR), get_gl_string(GL_RENDERER), get_gl_string(GL_VERSION), false, {}};
  if (!epoxy_is_desktop_gl() || epoxy_gl_version() < 41)
    throw_error("OpenGL 4.1 is required, but {} provides {}", device.renderer, device.version);
  device.software =
      std::ranges::any_of(std::array{"llvmpipe", "softpipe", "Software", "SwiftShader", "Basic Render"},
                          [&](const char* name) { return device.renderer.contains(name); });
  for (const Limits::Field& field : Limits::fields)
    device.limits.*field.value = gl::get_integer(field.constant);
  return device;
}

}  // namespace orrery
