// Every layer, and the Engine class that synchronises a scene with a physics world. Link `orrery::engine`.
#pragma once

#include <orrery/audio.hpp>
#include <orrery/engine/scene_file.hpp>
#include <orrery/engine/viewer_scene.hpp>
#include <orrery/physics.hpp>
#include <orrery/proxies.hpp>
#include <orrery/window.hpp>
