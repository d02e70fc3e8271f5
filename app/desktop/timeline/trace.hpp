#pragma once

#include <QString>

#include <vector>

namespace warproom::desktop {

/// A run's timeline, as read from a Chrome trace. Times are in seconds from the program's start.
struct Trace {
    enum class Kind { kernel, copy, wait, other };
    struct Span {
        double start = 0;
        double length = 0;
        Kind kind = Kind::other;
        QString name;
        QString facts;
        bool is_measured = true;

        double end() const { return start + length; }
    };
    struct Lane {
        QString name;
        std::vector<Span> spans; ///< by their start; never empty
    };

    QString program;
    QString device;
    std::vector<Lane> lanes;
    double length = 0;
    int left_out = 0; ///< spans after the last
};

/// Without lanes if `json` is no trace, or has no spans.
Trace read_trace(const QByteArray& json);

} // namespace warproom::desktop
