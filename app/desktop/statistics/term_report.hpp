#pragma once

#include "core/protocol/statistics/routes.hpp"

#include <QCoreApplication>

class QPainter;

namespace warproom::desktop {

/// A period's figures and graphs, on paper.
class TermReport {
    Q_DECLARE_TR_FUNCTIONS(TermReport)

public:
    struct Figure {
        QString name;
        QString value;
    };
    /// As the page shows them too.
    static std::vector<Figure> figures(const api::UseSummary& summary);

    /// `statistics` has a summary. `caption` gives the period and filters, and `viewer` whose runs those are.
    static QByteArray pdf(const api::Statistics& statistics, const QString& caption, const Person& viewer);

private:
    /// Returns its height.
    static double paint_opening(QPainter& painter, const api::Statistics& statistics, const QString& caption,
                                const Person& viewer, double width);
};

} // namespace warproom::desktop
