// Bounding spheres: fitting, merging, transforming, intersection tests and culling. Link `orrery::bounds`.
#pragma once

#include <orrery/bounds/cull.hpp>
#include <orrery/bounds/enclosing_sphere.hpp>
#include <orrery/bounds/instruction_set.hpp>
#include <orrery/bounds/sphere_ops.hpp>
#include <orrery/geometry.hpp>
