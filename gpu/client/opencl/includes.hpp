#pragma once

#include <set>
#include <string>

namespace warproom::gpu::opencl {

struct BuildInput {
    std::string source;
    std::string options;
};

/// The compiler is on the server, and the files that a source includes are on the PC. This puts their text in
/// the place of each `#include`, with `#line`s that keep the build log true, and takes out the `-I` options.
/// An `#include` is left as it is if its file is not found, or is among `given`.
BuildInput with_included_files(const BuildInput& input, const std::set<std::string>& given = {});

} // namespace warproom::gpu::opencl
