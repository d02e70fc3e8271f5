#pragma once

#include "core/protocol/statistics/graph.hpp"

#include <QCoreApplication>
#include <QRectF>

#include <functional>

class QPainter;
class QWidget;

namespace warproom::desktop {

/// Graphs on their way out of the program. They are light in either theme.
class GraphFiles {
    Q_DECLARE_TR_FUNCTIONS(GraphFiles)

public:
    /// `suffix` is "png", "svg" or "csv". `caption` goes under a picture's title.
    static QByteArray content(const Graph& graph, const QString& caption, const QString& suffix);

    /// The height for its title, note and picture, with at most that many bars.
    static double height_of(const Graph& graph, double picture_height, int most_bars);
    static void paint(QPainter& painter, const Graph& graph, const QString& caption, const QRectF& area);

    /// Asks where to put a file like `name`, which the filter calls `kind`.
    static void choose(QWidget* parent, const QString& name, const QString& kind,
                       const std::function<void(const QString& file)>& then);
    /// All of it or nothing. A failure is shown over `parent`.
    static bool save(QWidget* parent, const QString& file, const QByteArray& content);
};

} // namespace warproom::desktop
