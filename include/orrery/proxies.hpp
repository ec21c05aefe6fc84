// Collision proxies for whole models and robots, and the file formats of their spheres and hulls. Link
// `orrery::proxies`.
#pragma once

#include <orrery/proxies/collision_shape.hpp>
#include <orrery/proxies/file_formats.hpp>
#include <orrery/proxies/hull_files.hpp>
#include <orrery/proxies/hull_model.hpp>
#include <orrery/proxies/input_files.hpp>
#include <orrery/proxies/model_bounds.hpp>
#include <orrery/proxies/model_cover.hpp>
#include <orrery/proxies/posed_robot.hpp>
#include <orrery/proxies/posed_subject.hpp>
#include <orrery/proxies/robot_cover.hpp>
#include <orrery/proxies/robot_setup.hpp>
#include <orrery/proxies/sphere_files.hpp>
#include <orrery/robot.hpp>
