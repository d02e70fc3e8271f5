#pragma once

// A host object embeds its kernels as an image, and registers that when the program starts. With -rdc it
// embeds them unfinished, as a unit, and calls a hook instead. The device link makes one image of all the
// units, and defines their hooks.

#include "core/home/files.hpp"

#include <map>
#include <vector>

namespace warproom::gpu::cpu {

/// Each unit's bitcode, by its name, which is a `content_hash`.
using Units = std::map<std::string, std::string>;

std::string image_of(const std::string& shared_object);
std::string embeddable_unit(const std::string& name, const std::string& bitcode);
std::string hook_of(const std::string& unit);

/// Those in these objects and archives, but for the ones whose device link is among them too.
Units unlinked_units(const std::vector<Path>& files);
/// C source that holds the image of these units, and defines their hooks.
std::string device_link_source(const std::string& image, const Units& units);

} // namespace warproom::gpu::cpu
