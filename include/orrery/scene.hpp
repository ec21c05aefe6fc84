// The scene graph, cameras, lights, sprites and visibility. Link `orrery::scene`; it does not need OpenGL.
#pragma once

#include <orrery/assets.hpp>
#include <orrery/scene/cameras.hpp>
#include <orrery/scene/draw_list.hpp>
#include <orrery/scene/prefab.hpp>
#include <orrery/scene/scene.hpp>
#include <orrery/scene/sprite_list.hpp>
#include <orrery/scene/studio.hpp>
