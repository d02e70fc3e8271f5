#pragma once

#include "core/home/home.hpp"
#include "core/lab/records.hpp"

class QWidget;

namespace warproom::desktop {

/// Only the newest runs that were started from this home have one.
bool has_timeline(const Home& home, const Run& run);
/// In a dialog, which can also export it.
void show_timeline(const Home& home, RunId run, QWidget* parent);

} // namespace warproom::desktop
