// Samples and blends animation clips, and bounds the animated meshes. Link `orrery::animation`.
#pragma once

#include <orrery/animation/animator.hpp>
#include <orrery/animation/clips.hpp>
#include <orrery/animation/rig.hpp>
#include <orrery/assets.hpp>
#include <orrery/bounds.hpp>
