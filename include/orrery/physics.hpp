// Rigid-body simulation: bodies, colliders, joints, events, queries and characters. Link `orrery::physics`.
#pragma once

#include <orrery/collision.hpp>
#include <orrery/physics/character.hpp>
#include <orrery/physics/follow_camera.hpp>
#include <orrery/physics/world.hpp>
