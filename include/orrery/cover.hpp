// Covers: small sets of spheres or convex hulls that are proven to contain a mesh. Link `orrery::cover`.
#pragma once

#include <orrery/collision.hpp>
#include <orrery/cover/check.hpp>
#include <orrery/cover/decompose.hpp>
#include <orrery/cover/fit.hpp>
