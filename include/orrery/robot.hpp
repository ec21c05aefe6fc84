// Robots: URDF and SRDF files, forward kinematics and collision checking. Link `orrery::robot`.
#pragma once

#include <orrery/assets.hpp>
#include <orrery/cover.hpp>
#include <orrery/robot/collision_checker.hpp>
#include <orrery/robot/kinematics.hpp>
#include <orrery/robot/posed_model.hpp>
#include <orrery/robot/robot.hpp>
#include <orrery/robot/self_collision.hpp>
#include <orrery/robot/srdf.hpp>
