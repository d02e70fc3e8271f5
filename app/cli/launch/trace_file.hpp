#pragma once

#include "core/home/home.hpp"
#include "core/lab/run_report.hpp"
#include "core/protocol/ticket.hpp"
#include "core/protocol/trace.hpp"

namespace warproom::cli {

/// A run's timeline in Chrome's trace format, which Perfetto and the desktop read.
std::string chrome_trace(const Trace& trace, const std::string& program, const Admission& admission);

/// Reads the Trace that a program has shared, if it has, and keeps it in the home as timelines/RUN.json among
/// the latest. `copy` gets it too.
void save_timeline(int descriptor, const std::string& program, const Admission& admission,
                   const std::optional<Path>& copy);

/// Where a run's time went, in one line.
std::string summarise(const std::string& device, const RunReport& report);

} // namespace warproom::cli
