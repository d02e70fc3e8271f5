#pragma once

#include <string>
#include <string_view>

namespace warproom {

/// 32 hexadecimal digits that name `content`, the same in every build. No defence against forgery.
std::string content_hash(std::string_view content);

} // namespace warproom
