// Reads model files and images into plain data, and generates and processes meshes. Link `orrery::assets`.
#pragma once

#include <orrery/assets/flipbook.hpp>
#include <orrery/assets/generate.hpp>
#include <orrery/assets/hdr_image.hpp>
#include <orrery/assets/levels.hpp>
#include <orrery/assets/make_model.hpp>
#include <orrery/assets/model.hpp>
#include <orrery/assets/noise.hpp>
#include <orrery/assets/read_model.hpp>
#include <orrery/assets/structure.hpp>
#include <orrery/assets/surface.hpp>
#include <orrery/assets/write_file.hpp>
#include <orrery/geometry.hpp>
