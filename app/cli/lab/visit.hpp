#pragma once

#include "app/cli/lab/commands.hpp"
#include "app/cli/lab/lab_view.hpp"
#include "app/cli/open_lab.hpp"

namespace warproom::cli {

/// One command's visit to the hub.
struct Visit {
    LabAccess access = open_lab();
    HubClient hub = access.client();
    LabView lab{hub.call(api::GetLab{})};
};

/// Throws Failure (not_found), listing the caller's courses.
Course find_course(Visit& visit, const std::string& name);

inline void answer(Format format, const JsonObject& json, const std::string& text) {
    print(format == Format::json ? json.text() : text);
}

} // namespace warproom::cli
