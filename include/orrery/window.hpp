// A window with a renderer, input, a HUD, and camera controls. Link `orrery::window`.
#pragma once

#include <orrery/render.hpp>
#include <orrery/window/controls.hpp>
#include <orrery/window/window.hpp>
