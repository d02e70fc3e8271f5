#include "app/desktop/timeline/trace.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLocale>

#include <algorithm>
#include <map>

namespace warproom::desktop {
namespace {

constexpr double microsecond = 1e-6;

Trace::Span read_span(const QJsonObject& event) {
    using enum Trace::Kind;
    const QString category = event["cat"].toString();
    const QJsonObject facts = event["args"].toObject();
    Trace::Span span{.start = std::max(event["ts"].toDouble(), 0.0) * microsecond,
                     .length = std::max(event["dur"].toDouble(), 0.0) * microsecond,
                     .kind = category == "kernel"                       ? kernel
                             : category == "copy" || category == "fill" ? copy
                             : category == "wait"                       ? wait
                                                                        : other,
                     .name = event["name"].toString(),
                     .is_measured = facts["time"].toString("measured") == "measured"};
    for (auto fact = facts.begin(); fact != facts.end(); ++fact) {
        if (fact.key() == "bytes") {
            span.facts += "  ·  " + QLocale().formattedDataSize(fact->toInteger(), 1);
        } else if (fact.key() != "time" || !span.is_measured) {
            span.facts += "  ·  " + fact.key() + ' ' + fact->toVariant().toString();
        }
    }
    return span;
}

} // namespace

Trace read_trace(const QByteArray& json) {
    const QJsonObject whole = QJsonDocument::fromJson(json).object();
    const QJsonObject about = whole["otherData"].toObject();
    Trace trace{.program = about["program"].toString(),
                .device = about["device"].toString(),
                .left_out = about["left_out"].toInt()};
    std::map<int, Trace::Lane> lanes;
    for (const auto& each : whole["traceEvents"].toArray()) {
        const QJsonObject event = each.toObject();
        Trace::Lane& lane = lanes[event["tid"].toInt()];
        if (event["ph"] == "M" && event["name"] == "thread_name") {
            lane.name = event["args"]["name"].toString();
        } else if (event["ph"] == "X") {
            trace.length = std::max(trace.length, lane.spans.emplace_back(read_span(event)).end());
        }
    }
    for (auto& [number, lane] : lanes) {
        if (!lane.spans.empty()) {
            std::ranges::stable_sort(lane.spans, {}, &Trace::Span::start);
            trace.lanes.push_back(std::move(lane));
        }
    }
    return trace;
}

} // namespace warproom::desktop
