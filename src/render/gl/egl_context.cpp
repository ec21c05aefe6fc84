// EGL_EXT_platform_device, with EGL_KHR_create_context and EGL_KHR_surfaceless_context.
#include "render/gl/egl_context.hpp"

#include <orrery/render/device.hpp>

#include "core/format.hpp"

#include <epoxy/egl.h>
#include <unistd.h>

#include <algorithm>

namespace orrery::detail::render {
namespace {

constexpr const char* install_hint =
    "Install your GPU's driver, or Mesa's software one: on Debian or Ubuntu, "
    "apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri";

struct Candidate {
  std::string name;
  EGLDisplay display;
  bool software = false;
};

bool has_extension(const char* extensions, const char* extension) {
  return extensions != nullptr && epoxy_extension_in_string(extensions, extension);
}

/// Returns the displays to try, in order: GPUs, software devices, and then the surfaceless platform.
std::vector<Candidate> find_candidates() {
  const char* client = eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
  std::vector<Candidate> candidates;
  if (has_extension(client, "EGL_EXT_platform_device")) {
    std::array<EGLDeviceEXT, 64> devices{};
    EGLint count = 0;
    eglQueryDevicesEXT(devices.size(), devices.data(), &count);
    for (EGLint i = 0; i < count; ++i) {
      candidates.push_back(
          {format_text("EGL device {}", i),
           eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr),
           has_extension(eglQueryDeviceStringEXT(devices[i], EGL_EXTENSIONS), "EGL_MESA_device_software")});
    }
  }
  std::ranges::stable_partition(candidates, [](const Candidate& candidate) { return !candidate.software; });
  if (has_extension(client, "EGL_MESA_platform_surfaceless"))
    candidates.push_back({"EGL's surfaceless platform",
                          eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr)});
  return candidates;
}

void require(bool succeeded, const char* reason) {
  if (!succeeded) throw Error(reason);
}

/// EGL_BAD_ACCESS from eglMakeCurrent. It does not depend on the device, so no further device is tried.
struct ContextBusyError : Error {
  ContextBusyError()
      : Error(
            "a HeadlessContext cannot be made current while a window's context is current, or while it is "
            "current on another thread. Render with the window's renderer(), whose frames need not be "
            "presented, or on a separate thread") {}
};

/// A snapshot of the calling thread's current EGL context and surfaces.
struct EglBinding {
  EGLDisplay display = eglGetCurrentDisplay();
  EGLSurface draw = eglGetCurrentSurface(EGL_DRAW);
  EGLSurface read = eglGetCurrentSurface(EGL_READ);
  EGLContext context = eglGetCurrentContext();
};

}  // namespace

void release_headless_context() {
  if (epoxy_has_egl() && eglGetCurrentContext() != EGL_NO_CONTEXT &&
      eglGetCurrentSurface(EGL_DRAW) == EGL_NO_SURFACE)
    eglMakeCurrent(eglGetCurrentDisplay(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

}  // namespace orrery::detail::render

namespace orrery {

using namespace detail;
using namespace detail::render;

/// The display is never terminated, because the whole process shares it.
struct HeadlessContext::Handles {
  EglBinding previous;
  EGLDisplay display;
  EGLContext context = EGL_NO_CONTEXT;

  Handles(EGLDisplay egl_display, bool debug) : display(egl_display) {
    require(display != EGL_NO_DISPLAY && eglInitialize(display, nullptr, nullptr) == EGL_TRUE,
            "it cannot be initialised");
    require(eglBindAPI(EGL_OPENGL_API) == EGL_TRUE, "it has no desktop OpenGL");
    constexpr std::array config_attributes{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                           EGL_OPENGL_BIT, EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    require(eglChooseConfig(display, config_attributes.data(), &config, 1, &count) == EGL_TRUE && count > 0,
            "it has no desktop OpenGL");
    const std::array attributes{EGL_CONTEXT_FLAGS_KHR,
                                debug ? EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR : 0,
                                EGL_CONTEXT_MAJOR_VERSION,
                                4,
                                EGL_CONTEXT_MINOR_VERSION,
                                1,
                                EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                EGL_NONE};
    context = eglCreateContext(display, config, EGL_NO_CONTEXT, attributes.data());
    require(context != EGL_NO_CONTEXT, "it has no OpenGL 4.1 core profile");
  }
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    if (eglGetCurrentContext() == context) {
      eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
      if (previous.context != EGL_NO_CONTEXT)
        eglMakeCurrent(previous.display, previous.draw, previous.read, previous.context);
    }
    eglDestroyContext(display, context);
  }
};

HeadlessContext::HeadlessContext(const HeadlessOptions& options) {
  if (!epoxy_has_egl()) throw_error("the EGL library is missing. {}", install_hint);
  // A driver's threads do not survive fork(), and the child would wait for them forever.
  static const pid_t driver_process = ::getpid();
  if (driver_process != ::getpid()) {
    throw Error(
        "this process was forked from one that had loaded an OpenGL driver, and cannot use it. Fork before "
        "rendering, or start a new program, as Python's \"spawn\" and \"forkserver\" start methods do");
  }
  std::string reasons;
  for (const Candidate& candidate : find_candidates()) {
    try {
      handles_ = std::make_unique<Handles>(candidate.display, options.debug);
      make_current();
      static_cast<void>(current_device());  // Throws Error if the version is too old.
      return;
    } catch (const ContextBusyError&) {
      throw;
    } catch (const Error& error) {
      handles_.reset();
      reasons +=
          (reasons.empty() ? " (" : "; ") + skipped_.emplace_back(candidate.name + ": " + error.what());
    }
  }
  throw Error("there is no usable OpenGL device" + reasons + (reasons.empty() ? ". " : "). ") + install_hint);
}

HeadlessContext::~HeadlessContext() = default;

void HeadlessContext::make_current() const {
  eglBindAPI(EGL_OPENGL_API);
  if (eglMakeCurrent(handles_->display, EGL_NO_SURFACE, EGL_NO_SURFACE, handles_->context) == EGL_TRUE)
    return;
  if (eglGetError() == EGL_BAD_ACCESS) throw ContextBusyError();
  throw Error("the context cannot be made current without a surface");
}

}  // namespace orrery
