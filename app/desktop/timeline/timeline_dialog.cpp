#include "app/desktop/timeline/timeline_dialog.hpp"

#include "app/desktop/timeline/timeline_view.hpp"
#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/file_choice.hpp"

#include <QPainter>
#include <QSaveFile>

namespace warproom::desktop {
namespace {

constexpr qint64 most_trace_bytes = 32 << 20;
constexpr int tallest_view = 380;

QByteArray trace_of(const Home& home, RunId run) {
    QFile file(home.state_folder() / "timelines" / (std::to_string(number(run)) + ".json"));
    return file.open(QIODevice::ReadOnly) ? file.read(most_trace_bytes) : QByteArray();
}

class Sample : public QWidget {
public:
    explicit Sample(Trace::Kind kind) : kind_(kind) { setFixedSize(22, 14); }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        TimelineView::paint_bar(painter, rect(), kind_);
    }

private:
    Trace::Kind kind_;
};

QLayout* make_controls(TimelineView& view) {
    auto* row = make_row(space::small - 2);
    for (const auto kind : {Trace::Kind::kernel, Trace::Kind::copy, Trace::Kind::wait, Trace::Kind::other}) {
        row->addWidget(new Sample(kind));
        row->addWidget(make_label(TimelineView::kind_name(kind), "caption"));
        row->addSpacing(space::medium);
    }
    row->addWidget(make_label(TimelineView::tr("≈  its time is estimated"), "caption"));
    row->addStretch();
    const auto add = [&](const QString& words, const char* name, const std::function<void()>& act) {
        QPushButton* button = make_button(words, name, "quiet");
        QObject::connect(button, &QPushButton::clicked, &view, act);
        row->addWidget(button);
    };
    add(TimelineView::tr("Zoom in"), "zoom_in", [&view] { view.zoom(2); });
    add(TimelineView::tr("Zoom out"), "zoom_out", [&view] { view.zoom(0.5); });
    add(TimelineView::tr("Whole run"), "zoom_fit", [&view] { view.fit(); });
    return row;
}

void offer_export(Dialog& dialog, const QByteArray& json, RunId run) {
    const auto save = [&dialog, json](const QString& name) {
        QSaveFile file(name);
        const bool saved =
            file.open(QIODevice::WriteOnly) && file.write(json) == json.size() && file.commit();
        dialog.show_error(
            saved ? QString()
                  : TimelineView::tr("%1 could not be written: %2.").arg(name, file.errorString()));
    };
    QPushButton* button =
        make_button(TimelineView::tr("Export as a Chrome trace…"), "export_trace", "", "export");
    button->setToolTip(TimelineView::tr("For Perfetto, or chrome://tracing"));
    QObject::connect(button, &QPushButton::clicked, &dialog, [&dialog, save, run] {
        choose_path(&dialog, FileChoice::to_save, TimelineView::tr("Export the timeline"), save,
                    QString("run-%1.json").arg(number(run)));
    });
    dialog.buttons().addWidget(button);
}

} // namespace

// Another lab's run may have had the same number.
bool has_timeline(const Home& home, const Run& run) {
    const Trace trace = read_trace(trace_of(home, run.id));
    return !trace.lanes.empty() && trace.program == text(run.program) &&
           run.device == trace.device.toStdString();
}

void show_timeline(const Home& home, RunId run, QWidget* parent) {
    const QByteArray json = trace_of(home, run);
    const Trace trace = read_trace(json);
    auto* dialog = new Dialog(TimelineView::tr("Timeline of run %1: %2 on %3")
                                  .arg(QString::number(number(run)), trace.program, trace.device),
                              "timeline_dialog", parent, 1040);
    auto* view = new TimelineView(trace);
    auto* inside = make_column(0);
    inside->addWidget(view);
    QWidget* lanes = make_scrolling(inside);
    lanes->setFixedHeight(std::min(view->minimumHeight(), tallest_view));
    lanes->setFocusPolicy(Qt::NoFocus);
    QLabel* description = make_paragraph(
        TimelineView::tr(
            "Point at a bar, or use the arrow keys, to read it.\nThe wheel or + and − zoom, a drag "
            "moves along, and a double click or Enter zooms to one bar."),
        "");
    description->setObjectName("span");
    description->setAlignment(Qt::AlignTop);
    description->setFixedHeight(2 * description->fontMetrics().lineSpacing() + space::tight);
    QObject::connect(view, &TimelineView::described, description, &QLabel::setText);
    dialog->body().addLayout(make_controls(*view));
    dialog->body().addWidget(lanes);
    dialog->body().addWidget(description);
    if (trace.left_out > 0) {
        dialog->add_note(
            TimelineView::tr("The run went on: %1 later bars were not kept.").arg(trace.left_out));
    }
    offer_export(*dialog, json, run);
    dialog->add_close_button(TimelineView::tr("Close"));
    dialog->open();
    view->setFocus();
}

} // namespace warproom::desktop
