// The basic types that every layer shares: spheres, rays, frusta, transforms, non-owning views of points and
// triangles, handles, and the error type.
#pragma once

#include <orrery/core/error.hpp>
#include <orrery/core/handle.hpp>
#include <orrery/geometry/frustum.hpp>
#include <orrery/geometry/point_view.hpp>
#include <orrery/geometry/ray.hpp>
#include <orrery/geometry/sphere.hpp>
#include <orrery/geometry/transform.hpp>
#include <orrery/geometry/triangle_view.hpp>
