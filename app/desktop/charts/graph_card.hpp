#pragma once

#include "app/desktop/charts/graph_view.hpp"
#include "app/desktop/widgets/parts.hpp"

namespace warproom::desktop {

/// A graph under its title and over its note, with a menu that saves it as PNG, SVG or CSV.
class GraphCard : public Card {
    Q_DECLARE_TR_FUNCTIONS(GraphCard)

public:
    /// The view gets the object name `name`. `when_empty` says how to get some data.
    GraphCard(const QString& name, const QString& title, const QString& when_empty);

    /// A graph with a title gives it to the card.
    void set_graph(Graph graph);
    /// Until the next graph, this stands in its place.
    void show_message(const QString& title, const QString& advice);
    /// Goes under the title of a saved picture: the period and filters, say.
    void set_caption(const QString& caption) { caption_ = caption; }
    GraphView& view() { return *view_; }

private:
    void save_as(const QString& suffix, const QString& kind);

    QLabel* title_;
    GraphView* view_;
    EmptyState* empty_;
    QStackedLayout* stack_;
    QLabel* note_ = make_paragraph({}, "caption");
    QPushButton* save_;
    QString when_empty_;
    QString caption_;
};

} // namespace warproom::desktop
