// The render layer: draws a scene with OpenGL 4.1 core. Link `orrery::render`.
#pragma once

#include <orrery/render/device.hpp>
#include <orrery/render/preview.hpp>
#include <orrery/render/renderer.hpp>
#include <orrery/scene.hpp>
