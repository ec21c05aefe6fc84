// OpenAL Soft, loaded at run time. Linking it would slow the start of every program that has an Engine, and
// prevent it where the library is not installed.
#pragma once

#define AL_ALEXT_PROTOTYPES
#include <AL/alext.h>

// clang-format off
#define ORRERY_FOR_EACH_OPENAL_FUNCTION(X) \
  X(alcOpenDevice) X(alcLoopbackOpenDeviceSOFT) X(alcCloseDevice) X(alcRenderSamplesSOFT) \
  X(alcCreateContext) X(alcDestroyContext) X(alcGetThreadContext) X(alcSetThreadContext) \
  X(alGetError) X(alGenBuffers) X(alDeleteBuffers) X(alBufferData) \
  X(alGenSources) X(alDeleteSources) X(alSourcei) X(alSourcef) X(alSourcefv) X(alGetSourcei) \
  X(alSourcePlay) X(alSourcePause)
// clang-format on

namespace orrery::detail::audio {

struct OpenAl {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define ORRERY_DECLARE_FUNCTION(name) decltype(&::name) name;
  ORRERY_FOR_EACH_OPENAL_FUNCTION(ORRERY_DECLARE_FUNCTION)
#undef ORRERY_DECLARE_FUNCTION
};

/// Loads the library on the first call. Returns null if it, or one of its functions, is missing.
const OpenAl* load_openal();

}  // namespace orrery::detail::audio
