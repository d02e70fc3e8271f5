#pragma once

#include <string>
#include <string_view>

namespace warproom::api {

struct Done {};

/// One line to paste: the hub's address, its certificate's fingerprint and a secret.
struct Code {
    std::string code;
};

} // namespace warproom::api
