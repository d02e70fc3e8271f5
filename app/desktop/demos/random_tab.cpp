#include "app/desktop/demos/random_tab.hpp"

#include "app/desktop/demos/random_views.hpp"

#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QRegularExpressionValidator>
#include <QStackedLayout>

namespace warproom::desktop {
namespace {

struct Demo {
    QString name; ///< as the program knows it
    QString title;
    QString description;
    bool takes_generator = true;
    bool takes_seed = true;
};

std::vector<Demo> demos() {
    return {
        {"pi", RandomTab::tr("Monte Carlo pi"),
         RandomTab::tr(
             "Darts land at random in a square, and π/4 of them inside its quarter circle. Each further "
             "digit takes a hundred times as many.")},
        {"histograms", RandomTab::tr("Distributions"),
         RandomTab::tr("512 threads draw from a stream each. The more samples, the closer the bars lie to "
                       "the true density.")},
        {"triples", RandomTab::tr("Triples in a cube"),
         RandomTab::tr(
             "Every three outputs make a point. A good generator fills the cube from any side, but all "
             "of RANDU’s points lie on 15 planes.")},
        {"shared-seed", RandomTab::tr("A shared seed"),
         RandomTab::tr(
             "Threads that start from the same seed draw the same numbers. All of them together then "
             "learn no more than one, and the error is about 23 times as large.")},
        {"battery", RandomTab::tr("Statistical tests"),
         RandomTab::tr(
             "A p-value is the chance that true randomness would look more uneven. Any is fine, unless it "
             "is within a millionth of 0 or 1."),
         false},
        {"speed", RandomTab::tr("CPU against GPU"),
         RandomTab::tr("Each fills its own memory with uniform floats, and all get the very same numbers."),
         false, false},
    };
}

QLayout* make_setting(const QString& caption, const char* name, QWidget* field) {
    field->setObjectName(name);
    return make_field(caption, field);
}

} // namespace

RandomTab::RandomTab(LabLink& link)
    : run_(new DemoRun(link, "random-numbers")), list_(new QListWidget), generator_(new QComboBox),
      seed_(new QLineEdit("1")), samples_(new QComboBox),
      start_(make_button(tr("Run"), "run_random", "hero", "play")), title_(make_label({}, "heading")),
      description_(make_paragraph()), views_(new QStackedLayout) {
    auto* row = make_row(space::large, this);
    row->addWidget(make_settings_card());
    row->addWidget(make_results_card(), 1);
    setFocusProxy(list_);

    connect(list_, &QListWidget::currentRowChanged, this, &RandomTab::show_demo);
    connect(list_, &QListWidget::itemActivated, this, &RandomTab::start);
    connect(seed_, &QLineEdit::returnPressed, this, &RandomTab::start);
    connect(start_, &QPushButton::clicked, this, &RandomTab::start);
    connect(run_, &DemoRun::reported, this, &RandomTab::take_report);
    connect(run_, &DemoRun::running_changed, this, [this] { show_demo(list_->currentRow()); });
    list_->setCurrentRow(0);
}

QWidget* RandomTab::make_settings_card() {
    list_->setObjectName("random_demos");
    list_->setAccessibleName(tr("Demos of random numbers"));
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (const Demo& demo : demos()) {
        (new QListWidgetItem(demo.title, list_))->setSizeHint({0, fontMetrics().height() + 20});
    }
    for (const char* name : {"philox4x32-10", "threefry4x32-20", "mrg32k3a", "tinymt32"}) {
        generator_->addItem(name, name);
    }
    generator_->addItem(tr("randu, the bad example"), "randu");
    seed_->setValidator(new QRegularExpressionValidator(QRegularExpression("[0-9]{0,19}"), seed_));
    seed_->setPlaceholderText("1");
    for (int samples = 1000; samples <= 10'000'000; samples *= 10) {
        samples_->addItem(QLocale().toString(samples), samples);
    }
    samples_->setCurrentIndex(1);

    auto* card = new Card;
    card->setFixedWidth(280);
    auto* numbers = make_row(space::small);
    numbers->addLayout(make_setting(tr("Seed"), "random_seed", seed_), 1);
    numbers->addLayout(make_setting(tr("Samples"), "random_samples", samples_), 1);
    card->body().addWidget(list_, 1);
    card->body().addLayout(make_setting(tr("Generator"), "random_generator", generator_));
    card->body().addLayout(numbers);
    card->body().addLayout(make_setting(tr("Device"), "demo_device", run_->device_choice()));
    card->body().addSpacing(space::tight);
    card->body().addWidget(start_);
    return card;
}

QWidget* RandomTab::make_results_card() {
    auto* card = new Card;
    card->body().addWidget(title_);
    card->body().addWidget(description_);
    card->body().addSpacing(space::tight);
    card->body().addLayout(views_, 1);
    card->body().addWidget(run_);
    for (int demo = 0; demo < list_->count(); ++demo) {
        views_->addWidget(new EmptyState("demos", tr("Nothing to show yet"),
                                         tr("Press Run, and the lab draws the numbers.")));
    }
    return card;
}

void RandomTab::show_demo(int demo) {
    const Demo chosen = demos().at(demo);
    title_->setText(chosen.title);
    description_->setText(chosen.description);
    views_->setCurrentIndex(demo);
    generator_->setEnabled(chosen.takes_generator);
    seed_->setEnabled(chosen.takes_seed);
    samples_->setEnabled(chosen.name == "histograms");
    start_->setEnabled(!run_->is_running());
    run_->setVisible(demo == last_run_ || run_->is_running());
}

void RandomTab::start() {
    if (run_->is_running()) {
        return;
    }
    last_run_ = list_->currentRow();
    view_ = nullptr;
    const Demo demo = demos().at(last_run_);
    QStringList arguments{demo.name, "--count", samples_->currentData().toString()};
    if (demo.takes_generator) {
        arguments << "--generator" << generator_->currentData().toString();
    }
    if (demo.takes_seed && !seed_->text().isEmpty()) {
        arguments << "--seed" << seed_->text();
    }
    run_->start(arguments);
}

void RandomTab::take_report(const QJsonObject& report) {
    if (view_ == nullptr) {
        delete views_->widget(last_run_);
        view_ = make_random_view(demos().at(last_run_).name);
        views_->insertWidget(last_run_, view_);
        views_->setCurrentIndex(list_->currentRow());
    }
    view_->add(report);
}

} // namespace warproom::desktop
