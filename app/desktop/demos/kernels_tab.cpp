#include "app/desktop/demos/kernels_tab.hpp"

#include "app/desktop/widgets/indicators.hpp"

#include <QComboBox>
#include <QGridLayout>
#include <QStackedLayout>

namespace warproom::desktop {
namespace {

QString figure(double value) {
    return QLocale().toString(value, 'f', value < 10 ? 2 : value < 100 ? 1 : 0);
}

QString form_of(const QJsonObject& result) {
    const QString backend = result["backend"].toString();
    return backend == "cuda" ? "CUDA" : backend == "opencl" ? "OpenCL" : "C++";
}

/// How that time compares with the shortest, as a speed.
double share_of_quickest(const std::vector<QJsonObject>& results, const char* key, double seconds) {
    double shortest = seconds;
    for (const QJsonObject& result : results) {
        shortest = result["right"].toBool() ? std::min(shortest, result[key].toDouble()) : shortest;
    }
    return seconds > 0 ? shortest / seconds : 1;
}

} // namespace

KernelsTab::KernelsTab(LabLink& link)
    : run_(new DemoRun(link, {})), operation_(new QComboBox), type_(new QComboBox), size_(new QComboBox),
      where_(new QComboBox), start_(make_button(tr("Run"), "run_kernels", "hero", "play")),
      title_(make_label({}, "heading")), description_(make_paragraph()), task_(make_line({}, "strong")),
      views_(new QStackedLayout), grid_(new QGridLayout) {
    auto* row = make_row(space::large, this);
    row->addWidget(make_settings_card());
    row->addWidget(make_results_card(), 1);
    setFocusProxy(operation_);
    run_->device_choice()->hide();

    connect(operation_, &QComboBox::currentIndexChanged, this, &KernelsTab::show_operation);
    connect(start_, &QPushButton::clicked, this, &KernelsTab::start);
    connect(run_, &DemoRun::reported, this, [this](const QJsonObject& result) {
        results_.push_back(result);
        show_results();
    });
    connect(run_, &DemoRun::running_changed, this, [this](bool running) {
        start_->setEnabled(!running);
        operation_->setEnabled(!running);
    });
    show_operation();
}

QWidget* KernelsTab::make_settings_card() {
    operation_->addItems({tr("Bitonic sort"), tr("Matrix multiplication")});
    where_->addItems({tr("All of mine, and this PC"), tr("The one that the lab picks")});
    auto* card = new Card;
    card->setFixedWidth(280);
    for (const auto& [caption, name, field] : {std::tuple{tr("Operation"), "kernels_operation", operation_},
                                               {tr("Numbers"), "kernels_type", type_},
                                               {tr("Size"), "kernels_size", size_},
                                               {tr("Devices"), "kernels_devices", where_}}) {
        field->setObjectName(name);
        card->body().addLayout(make_field(caption, field));
    }
    card->body().addStretch(1);
    card->body().addWidget(start_);
    return card;
}

QWidget* KernelsTab::make_results_card() {
    grid_->setHorizontalSpacing(space::page);
    grid_->setVerticalSpacing(space::large);
    auto* results = make_column(space::medium);
    results->addWidget(task_);
    results->addLayout(grid_);
    results->addStretch(1);
    views_->addWidget(new EmptyState("demos", tr("Nothing to show yet"),
                                     tr("Press Run, and each device works on the same numbers.")));
    views_->addWidget(make_scrolling(results));
    auto* card = new Card;
    card->body().addWidget(title_);
    card->body().addWidget(description_);
    card->body().addSpacing(space::tight);
    card->body().addLayout(views_, 1);
    card->body().addWidget(run_);
    return card;
}

bool KernelsTab::sorts() const {
    return operation_->currentIndex() == 0;
}

void KernelsTab::show_operation() {
    title_->setText(operation_->currentText());
    description_->setText(
        sorts()
            ? tr("A fixed network of comparisons does more work than quicksort, but all of a step at once. "
                 "Each key is used little, so moving the keys can cost more than sorting them.")
            : tr("Each element is used as many times as the matrix is wide. So the larger it is, the less "
                 "the transfers count, and the further a GPU pulls ahead."));
    type_->clear();
    type_->addItem(sorts() ? tr("Integers") : tr("Single precision"), sorts() ? "int" : "float");
    type_->addItem(sorts() ? tr("Single precision") : tr("Double precision"), sorts() ? "float" : "double");
    size_->clear();
    for (const int size :
         sorts() ? std::vector{1000, 100'000, 1 << 20, 1 << 24} : std::vector{64, 256, 1024, 2048, 4096}) {
        size_->addItem(sorts() ? tr("%L1 keys").arg(size) : tr("%1 × %1").arg(size), size);
    }
    size_->setCurrentIndex(sorts() ? 2 : 1);
    results_.clear();
    show_results();
    run_->hide();
}

void KernelsTab::start() {
    results_.clear();
    show_results();
    task_->setText(
        tr("%1, %2. A longer bar is faster.").arg(size_->currentText(), type_->currentText().toLower()));
    QStringList words{"kernels",
                      sorts() ? "sort" : "multiply",
                      sorts() ? "--count" : "--size",
                      size_->currentData().toString(),
                      "--type",
                      type_->currentData().toString(),
                      "--json-lines"};
    if (where_->currentIndex() == 0) {
        words << "--compare";
    }
    run_->show();
    run_->start_command(words);
}

void KernelsTab::show_results() {
    clear_layout(*grid_);
    views_->setCurrentIndex(results_.empty() ? 0 : 1);
    for (int row = 0; const QJsonObject& result : results_) {
        add_result(result, row++);
    }
}

void KernelsTab::add_result(const QJsonObject& result, int row) {
    auto* names = new QWidget;
    auto* column = make_column(0, names);
    QLabel* device = make_line(tr("%1, in %2").arg(result["device"].toString(), form_of(result)), "strong");
    device->setObjectName("kernels_device");
    column->addWidget(device);
    column->addWidget(make_line(result["name"].toString(), "muted"));
    grid_->addWidget(names, row, 0);
    for (int each = 0; each < 3; ++each) {
        grid_->setColumnStretch(each, 1);
    }
    if (!result["right"].toBool()) {
        QLabel* failure = make_paragraph(result["failure"].toString(tr("It gave a wrong result.")), "error");
        failure->setObjectName("kernels_failure");
        grid_->addWidget(failure, row, 1, 1, 2);
        return;
    }

    const double kernel_s = result["kernel_s"].toDouble();
    const double total_s = result["total_s"].toDouble();
    const QJsonValue rate = result[sorts() ? "keys_per_s" : "flop_per_s"];
    auto* alone = new Meter(tr("Kernels"));
    alone->setObjectName("kernels_rate");
    alone->set_reading(!rate.isDouble() ? tr("too short to time")
                       : sorts()        ? tr("%1 million keys/s").arg(figure(rate.toDouble() / 1e6))
                                        : tr("%1 GFLOP/s").arg(figure(rate.toDouble() / 1e9)),
                       share_of_quickest(results_, "kernel_s", kernel_s));
    auto* whole = new Meter(tr("With transfers"));
    whole->set_reading(tr("%1 ms").arg(figure(total_s * 1e3)),
                       share_of_quickest(results_, "total_s", total_s));
    grid_->addWidget(alone, row, 1);
    grid_->addWidget(whole, row, 2);
}

} // namespace warproom::desktop
