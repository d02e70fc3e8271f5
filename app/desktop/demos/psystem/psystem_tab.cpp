#include "app/desktop/demos/psystem/psystem_tab.hpp"

#include "app/desktop/demos/psystem/comparison_card.hpp"
#include "app/desktop/demos/psystem/growth_chart.hpp"
#include "app/desktop/demos/psystem/membrane_view.hpp"
#include "app/desktop/widgets/indicators.hpp"
#include "core/home/installation.hpp"

#include <QComboBox>
#include <QFileDialog>
#include <QListWidget>
#include <QRandomGenerator>

namespace warproom::desktop {
namespace {

constexpr int file_role = Qt::UserRole;

QListWidgetItem* add_model(QListWidget& list, const QString& title, const QString& file) {
    auto* item = new QListWidgetItem(title, &list);
    item->setData(file_role, file);
    item->setToolTip(plain_tooltip(file));
    item->setSizeHint({0, list.fontMetrics().height() + 20});
    return item;
}

QComboBox* add_choice(Card& card, const QString& caption, const char* name,
                      std::initializer_list<std::pair<QString, QVariant>> choices) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(caption);
    for (const auto& [words, value] : choices) {
        box->addItem(words, value);
    }
    auto* column = make_column(space::tight);
    column->addWidget(make_label(caption, "caption"));
    column->addWidget(box);
    card.body().addLayout(column);
    return box;
}

QString environment_text(const QJsonObject& environment) {
    QStringList objects;
    for (auto entry = environment.begin(); entry != environment.end() && objects.size() < 100; ++entry) {
        const double count = entry.value().toDouble();
        objects << entry.key() + (count == 1 ? "" : QChar(u'×') + QString::number(count, 'f', 0));
    }
    return objects.isEmpty() ? PsystemTab::tr("empty") : objects.join(", ");
}

} // namespace

PsystemTab::PsystemTab(LabLink& link) : process_(link.home()) {
    auto* charts = make_row(space::large);
    charts->addWidget(make_history_card(), 1);
    charts->addWidget(new ComparisonCard(link.home()), 1);
    auto* results = make_column(space::large);
    auto* row = make_row(space::large, this);
    row->addWidget(make_settings_card());
    row->addLayout(results, 1);
    results->addWidget(make_membranes_card(), 5);
    results->addLayout(charts, 3);
    setFocusProxy(models_);

    next_step_.setSingleShot(true);
    next_drawing_.setSingleShot(true);
    next_drawing_.setInterval(60);
    connect(&next_step_, &QTimer::timeout, this, &PsystemTab::ask_for_step);
    connect(&next_drawing_, &QTimer::timeout, this, &PsystemTab::show_history);
    connect(models_, &QListWidget::currentRowChanged, this, &PsystemTab::restart);
    connect(device_, &QComboBox::currentIndexChanged, this, &PsystemTab::restart);
    connect(conflicts_, &QComboBox::currentIndexChanged, this, &PsystemTab::restart);
    connect(restart_, &QPushButton::clicked, this, &PsystemTab::restart);
    connect(run_, &QPushButton::clicked, this, &PsystemTab::toggle_running);
    connect(step_, &QPushButton::clicked, this, &PsystemTab::ask_for_step);
    connect(&process_, &SimulatorProcess::reported, this, &PsystemTab::take_report);
    connect(&process_, &SimulatorProcess::finished, this, &PsystemTab::take_end);
    connect(&process_, &SimulatorProcess::said, this, [this](const QString& message) {
        if (phase_ == Phase::simulating && awaits_step_) {
            summary_->setText(message);
        }
    });
}

QWidget* PsystemTab::make_settings_card() {
    models_ = new QListWidget;
    models_->setObjectName("psystem_models");
    models_->setAccessibleName(tr("Models"));
    models_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    const QString folder = QFile::decodeName((shared_data_folder() / "psystem/").c_str());
    add_model(*models_, tr("Tutorial: a garden"), folder + "tutorial.pli");
    add_model(*models_, tr("SAT with 4 variables"), folder + "sat.pli");
    add_model(*models_, tr("Subset sum"), folder + "subset-sum.pli");
    add_model(*models_, tr("Four pigeons, three holes"), folder + "pigeons.cnf");
    add_model(*models_, tr("Four queens"), folder + "queens.cnf");
    QPushButton* open = make_button(tr("Open a .pli or .cnf…"), "open_psystem", "", "folder");
    connect(open, &QPushButton::clicked, this, &PsystemTab::choose_file);

    auto* card = new Card;
    card->setFixedWidth(232);
    card->body().addWidget(models_, 1);
    card->body().addWidget(open);
    device_ =
        add_choice(*card, tr("Device"), "psystem_device",
                   {{tr("A GPU if there is one"), "auto"}, {tr("GPU"), "gpu"}, {tr("This PC’s CPU"), "cpu"}});
    conflicts_ = add_choice(*card, tr("When rules conflict"), "psystem_conflicts",
                            {{tr("The first in the file"), false}, {tr("One at random"), true}});
    pace_ =
        add_choice(*card, tr("Pace"), "psystem_pace",
                   {{tr("Two steps a second"), 500}, {tr("Ten steps a second"), 100}, {tr("No waiting"), 0}});
    return card;
}

QWidget* PsystemTab::make_membranes_card() {
    title_ = make_label({}, "heading");
    title_->setObjectName("psystem_step");
    status_ = new Badge;
    status_->setObjectName("psystem_status");
    summary_ = make_line({}, "muted");
    summary_->setObjectName("psystem_summary");
    restart_ = make_button(tr("Restart"), "restart_psystem", "", "restart");
    step_ = make_button(tr("Step"), "step_psystem", "", "step");
    run_ = make_button(tr("Run"), "run_psystem", "primary", "play");
    run_->setMinimumWidth(96);
    auto* controls = make_row(space::small);
    controls->addWidget(title_);
    controls->addWidget(status_);
    controls->addWidget(summary_, 1);
    controls->addWidget(restart_);
    controls->addWidget(step_);
    controls->addWidget(run_);

    mistake_ = make_paragraph({}, "code");
    mistake_->setObjectName("psystem_mistake");
    mistake_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    mistake_->hide();
    view_ = new MembraneView;
    environment_ = make_line({}, "muted");
    environment_->setObjectName("psystem_environment");
    auto* card = new Card;
    card->body().addLayout(controls);
    card->body().addWidget(mistake_);
    card->body().addWidget(view_, 1);
    card->body().addWidget(environment_);
    return card;
}

QWidget* PsystemTab::make_history_card() {
    history_ = new GrowthChart("psystem_history", tr("Membranes and objects at each step"));
    auto* card = new Card(tr("Growth by step"));
    card->body().addWidget(history_, 1);
    card->body().addWidget(history_->legend());
    return card;
}

void PsystemTab::showEvent(QShowEvent* /*event*/) {
    if (models_->currentRow() < 0) {
        models_->setCurrentRow(0);
    }
}

void PsystemTab::choose_file() {
    auto* dialog = new QFileDialog(this, tr("Open a P system or a formula"), {},
                                   tr("P-Lingua models and DIMACS formulas (*.pli *.cnf *.dimacs)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, &PsystemTab::open_file);
    dialog->open();
}

void PsystemTab::open_file(const QString& file) {
    const QFileInfo opened(file);
    for (int row = 0; row < models_->count(); ++row) {
        if (models_->item(row)->data(file_role) == opened.absoluteFilePath()) {
            row == models_->currentRow() ? restart() : models_->setCurrentRow(row);
            return;
        }
    }
    models_->setCurrentItem(add_model(*models_, opened.fileName(), opened.absoluteFilePath()));
}

QStringList PsystemTab::arguments() const {
    const QString file = models_->currentItem()->data(file_role).toString();
    return {file.endsWith(".pli", Qt::CaseInsensitive) ? "run" : "sat", file, "--show",
            QString::number(MembraneView::most_drawn)};
}

void PsystemTab::restart() {
    if (models_->currentItem() == nullptr) {
        return;
    }
    phase_ = Phase::reading;
    is_running_ = awaits_step_ = has_failed_ = false;
    next_step_.stop();
    last_ = {};
    membranes_.clear();
    objects_.clear();
    mistake_->hide();
    show_phase();
    process_.start(arguments() + QStringList{"--trace", "--device=cpu", "--max-steps=0"});
}

void PsystemTab::toggle_running() {
    is_running_ = !is_running_;
    is_running_ ? ask_for_step() : next_step_.stop();
    show_phase();
}

void PsystemTab::ask_for_step() {
    if (std::exchange(awaits_step_, true)) {
        return;
    }
    if (std::exchange(phase_, Phase::simulating) == Phase::ready) {
        QStringList options{"--paced", "--device", device_->currentData().toString()};
        if (conflicts_->currentData().toBool()) {
            options << "--seed" << QString::number(QRandomGenerator::global()->generate());
        }
        process_.start(arguments() + options);
    }
    process_.allow_step();
    show_phase();
}

void PsystemTab::take_report(const QJsonObject& report) {
    last_ = report;
    const auto step = static_cast<std::size_t>(report["steps"].toInteger());
    membranes_.resize(step);
    objects_.resize(step);
    membranes_.push_back(report["membranes"].toDouble());
    objects_.push_back(report["objects"].toDouble());
    if (report["halted"].toBool()) {
        phase_ = Phase::ended;
    } else if (phase_ == Phase::reading) {
        phase_ = Phase::ready;
    } else if (step > 0) { // the simulation starts by reporting step 0 again
        awaits_step_ = false;
        if (is_running_) {
            next_step_.start(pace_->currentData().toInt());
        }
    }
    view_->show_report(report);
    show_phase();
}

void PsystemTab::take_end(bool succeeded, const QString& messages) {
    if (!succeeded) {
        phase_ = Phase::ended;
        has_failed_ = true;
        next_step_.stop();
        mistake_->setText(messages);
        mistake_->show();
        view_->show_report(last_);
        show_phase();
    }
}

Status PsystemTab::ending() const {
    if (has_failed_) {
        return {last_.isEmpty() ? tr("Cannot be read") : tr("Stopped"), "warning", Tone::bad};
    }
    if (last_["satisfiable"].isBool()) {
        return last_["satisfiable"].toBool()
                   ? Status{tr("Satisfiable; solutions: %L1").arg(last_["solutions"].toInteger()), "tick",
                            Tone::good}
                   : Status{tr("Unsatisfiable"), "cross", Tone::warning};
    }
    if (last_["answer"].isBool()) {
        return last_["answer"].toBool() ? Status{tr("Halted: yes"), "tick", Tone::good}
                                        : Status{tr("Halted: no"), "cross", Tone::warning};
    }
    return {tr("Halted"), "stop", Tone::neutral};
}

void PsystemTab::show_phase() {
    const bool can_step = phase_ == Phase::ready || phase_ == Phase::simulating;
    is_running_ = is_running_ && can_step;
    run_->setEnabled(can_step);
    run_->setText(is_running_ ? tr("Pause") : tr("Run"));
    run_->setIcon(themed_icon(is_running_ ? "pause" : "play", can_step ? Tone::on_fill : Tone::neutral));
    step_->setEnabled(can_step && !is_running_);
    status_->set_status(phase_ == Phase::ended     ? ending()
                        : phase_ == Phase::reading ? Status{tr("Reading"), "ring"}
                        : phase_ == Phase::ready   ? Status{tr("Ready"), "ring"}
                        : is_running_              ? Status{tr("Running"), "play", Tone::accent}
                                                   : Status{tr("Paused"), "pause"});
    const qint64 steps = last_.value("steps").toInteger();
    title_->setText(tr("Step %L1").arg(steps));
    const qint64 count = last_.value("membranes").toInteger();
    const QString membranes = count == 1 ? tr("1 membrane") : tr("%L1 membranes").arg(count);
    summary_->setText(last_.isEmpty() ? QString()
                      : steps == 0    ? membranes
                                      : tr("%1, on %2").arg(membranes, last_.value("device").toString()));
    environment_->setText(
        last_.isEmpty() ? QString()
                        : tr("Environment: %1").arg(environment_text(last_.value("environment").toObject())));
    if (!next_drawing_.isActive()) {
        next_drawing_.start();
    }
}

void PsystemTab::show_history() {
    history_->show_content({.lines = {{tr("Membranes"), membranes_}, {tr("Objects"), objects_}},
                            .places = static_cast<int>(membranes_.size()),
                            .label = [](int step) { return QLocale().toString(step); },
                            .reading =
                                [membranes = membranes_, objects = objects_](int step) {
                                    return tr("Step %L1\nMembranes: %L2\nObjects: %L3")
                                        .arg(step)
                                        .arg(membranes.at(step), 0, 'f', 0)
                                        .arg(objects.at(step), 0, 'f', 0);
                                }});
}

} // namespace warproom::desktop
