// Positional sound, from files or from generated samples. Link `orrery::audio`.
#pragma once

#include <orrery/audio/audio.hpp>
#include <orrery/audio/sound.hpp>
#include <orrery/geometry.hpp>
