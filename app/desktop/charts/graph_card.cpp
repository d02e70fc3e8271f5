#include "app/desktop/charts/graph_card.hpp"

#include "app/desktop/charts/graph_files.hpp"
#include "core/statistics/graph_table.hpp"

#include <QMenu>
#include <QStackedLayout>

namespace warproom::desktop {

GraphCard::GraphCard(const QString& name, const QString& title, const QString& when_empty)
    : title_(make_line(title, "heading")), view_(new GraphView(name)),
      empty_(new EmptyState("usage", tr("No data"), when_empty)), stack_(new QStackedLayout),
      save_(make_button(tr("Save"), qPrintable("save_" + name), "quiet")), when_empty_(when_empty) {
    setAccessibleName(title);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    body().setSpacing(space::tight + 2);
    body().setContentsMargins(space::large, space::small + 2, space::large, space::medium);
    header().addWidget(title_, 1);
    header().addWidget(save_);
    stack_->addWidget(empty_);
    stack_->addWidget(view_);
    body().addLayout(stack_, 1);
    body().addWidget(note_);
    note_->hide();

    auto* menu = new QMenu(this);
    const std::pair<QString, QString> kinds[]{
        {"png", tr("PNG picture")}, {"svg", tr("SVG drawing")}, {"csv", tr("CSV data")}};
    for (const auto& kind : kinds) {
        menu->addAction(tr("%1…").arg(kind.second), this, [this, kind] { save_as(kind.first, kind.second); });
    }
    save_->setAccessibleName(tr("Save this graph"));
    save_->setEnabled(false);
    connect(save_, &QPushButton::clicked, menu,
            [this, menu] { menu->popup(save_->mapToGlobal(save_->rect().bottomLeft())); });
}

void GraphCard::set_graph(Graph graph) {
    if (!graph.title.empty()) {
        title_->setText(text(graph.title));
    }
    graph.title = title_->text().toStdString();
    if (!has_values(graph)) {
        show_message(tr("No data"), when_empty_);
    } else {
        stack_->setCurrentWidget(view_);
        save_->setEnabled(true);
        note_->setText(text(graph.note));
        note_->setVisible(!graph.note.empty());
    }
    view_->set_graph(std::move(graph));
}

void GraphCard::show_message(const QString& title, const QString& advice) {
    empty_->set_words(title, advice);
    stack_->setCurrentWidget(empty_);
    save_->setEnabled(false);
    note_->hide();
}

void GraphCard::save_as(const QString& suffix, const QString& kind) {
    // As it is now: it may move on while a place is chosen.
    const QString name = view_->graph().name.empty() ? view_->objectName() : text(view_->graph().name);
    GraphFiles::choose(this, name + '.' + suffix, kind,
                       [this, suffix, graph = view_->graph(), caption = caption_](const QString& file) {
                           GraphFiles::save(this, file, GraphFiles::content(graph, caption, suffix));
                       });
}

} // namespace warproom::desktop
