// Collision shapes, queries on them, and the broad phase. Link `orrery::collision`.
#pragma once

#include <orrery/bounds.hpp>
#include <orrery/collision/broad_phase.hpp>
#include <orrery/collision/pair_queries.hpp>
#include <orrery/collision/shape.hpp>
#include <orrery/collision/shape_queries.hpp>
