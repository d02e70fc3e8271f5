#include "app/desktop/plan/plan_view.hpp"

#include "app/desktop/plan/plan_results.hpp"

#include <QComboBox>
#include <QLineEdit>

namespace warproom::desktop {
namespace {

using namespace std::chrono_literals;
using planning::Setting;

constexpr int form_width = 320;

const Setting& setting_named(std::string_view name) {
    return *std::ranges::find(planning::settings(), name, &Setting::name);
}

} // namespace

PlanView::PlanView(LabLink& link) : link_(link), source_(new QComboBox), results_(new PlanResults) {
    auto* row = make_row(space::medium, this);
    row->addWidget(make_form());
    row->addWidget(results_, 1);
    setFocusProxy(source_);
    typing_.setSingleShot(true);
    connect(&typing_, &QTimer::timeout, this, &PlanView::ask);
    connect(source_, &QComboBox::currentIndexChanged, this, &PlanView::start_over);
}

QWidget* PlanView::make_form() {
    auto* card = new Card(tr("The class"));
    QVBoxLayout& form = card->body();
    form.setSpacing(space::small);
    source_->setObjectName("plan_source");
    source_->setAccessibleName(tr("What to replay"));
    source_->addItems({tr("A class model"), tr("Busiest recorded lesson")});
    card->header().addWidget(source_);
    add_fields(form, {},
               {{"students", tr("Students")},
                {"lesson", tr("Lesson")},
                {"days", tr("Days to look back")},
                {"think", tr("Mean pause")},
                {"compile", tr("Compiling")},
                {"host-time", tr("A run’s PC time")},
                {"gpu-time", tr("A run’s GPU time")},
                {"copied", tr("A run’s copies")}});
    add_fields(form, tr("Each shared GPU"),
               {{"link", tr("Link")},
                {"gpu-memory", tr("Memory")},
                {"runs-at-once", tr("Slots")},
                {"gpus", tr("GPUs to compare")}});
    add_fields(form, tr("Your prices"),
               {{"pc-gpu-price", tr("A GPU for a PC")}, {"server-gpu-price", tr("A shared GPU")}});
    form.addStretch();
    auto* column = make_column(0);
    column->addWidget(card);
    QWidget* scrolling = make_scrolling(column);
    scrolling->setFixedWidth(form_width);
    return scrolling;
}

void PlanView::add_fields(QVBoxLayout& form, const QString& heading, std::initializer_list<Field> fields) {
    if (!heading.isEmpty()) {
        form.addSpacing(space::small);
        form.addWidget(make_label(heading, "heading"));
    }
    QHBoxLayout* row = nullptr;
    for (Field field : fields) {
        const Setting& setting = setting_named(field.setting);
        field.edit = new QLineEdit(setting.usual);
        field.edit->setObjectName(QString("plan_") + setting.name);
        field.edit->setPlaceholderText(setting.usual);
        connect(field.edit, &QLineEdit::textChanged, this, &PlanView::start_over);
        field.frame = new QWidget;
        field.frame->setLayout(make_field(field.caption, field.edit));
        // What is shown for recorded use alone has a row to itself, so that hiding it leaves no hole.
        if (row == nullptr || row->count() == 2) {
            form.addLayout(row = make_row(space::small));
        }
        row->addWidget(field.frame, 1);
        row = setting.use == Setting::Use::record ? nullptr : row;
        fields_.push_back(field);
    }
}

bool PlanView::is_recorded() const {
    return source_->currentIndex() == 1;
}

planning::Question PlanView::read_question() const {
    planning::Question question;
    for (const Field& field : fields_) {
        QString typed = field.edit->text().trimmed();
        if (!field.frame->isHidden() && !typed.isEmpty()) {
            typed.replace(QLocale().decimalPoint(), ".");
            setting_named(field.setting)
                .set(question, "“" + field.caption.toStdString() + "”", typed.toStdString());
        }
    }
    return question;
}

void PlanView::showEvent(QShowEvent* /*event*/) {
    runs_.reset(); // more may have ended meanwhile
    start_over();
}

void PlanView::start_over() {
    ++edition_;
    planner_.request_stop();
    for (const Field& field : fields_) {
        field.frame->setHidden(setting_named(field.setting).use ==
                               (is_recorded() ? Setting::Use::model : Setting::Use::record));
    }
    fields_.front().edit->setPlaceholderText(
        is_recorded() ? tr("as recorded") : QString::number(planning::ClassModel().students));
    results_->show_working();
    typing_.start(250ms);
}

void PlanView::ask() {
    try {
        const planning::Question question = read_question();
        if (is_recorded() && (!runs_ || runs_days_ != question.days)) {
            fetch_runs({.since = link_.now() - question.days * 86400.0}, question.days,
                       std::make_shared<std::vector<Run>>());
        } else {
            work_out(question);
        }
    } catch (const Failure& mistake) {
        results_->show_message(tr("One figure needs another look"), text(mistake.what()));
    }
}

void PlanView::fetch_runs(api::ListRuns request, int days, const Runs& runs) {
    const auto on_page = [this, request, days, runs, edition = edition_](api::Runs page) mutable {
        if (edition != edition_) {
            return;
        }
        std::ranges::move(page.runs, std::back_inserter(*runs));
        request.before = page.next;
        if (page.next) {
            fetch_runs(request, days, runs);
            return;
        }
        runs_ = runs;
        runs_days_ = days;
        ask();
    };
    link_.ask(request, this, on_page, [this, edition = edition_](const Failure& failure) {
        if (edition == edition_) {
            results_->show_message(tr("The runs could not be fetched"), text(failure.what()));
        }
    });
}

void PlanView::work_out(const planning::Question& question) {
    const auto deliver = [this, edition = edition_](auto show) {
        QMetaObject::invokeMethod(this, [this, edition, show = std::move(show)] {
            if (edition == edition_) {
                show();
            }
        });
    };
    // The thread before was asked to stop when the form changed, so replacing it does not wait.
    planner_ = std::jthread(
        [this, question, deliver, runs = is_recorded() ? runs_ : nullptr](const std::stop_token& stop) {
            try {
                if (!runs) {
                    deliver([this, plan = planning::make_plan(question, stop)] {
                        results_->show_plan(plan, tr("the class model"));
                    });
                } else if (const auto lesson = planning::find_busiest_lesson(*runs, question.model.lesson_s,
                                                                             question.overheads)) {
                    deliver([this, from = lesson->from,
                             plan = planning::make_plan(lesson->script, question, stop)] {
                        results_->show_plan(plan, tr("the lesson that began %1").arg(Wording::moment(from)));
                    });
                } else {
                    deliver([this] {
                        results_->show_message(tr("No run was timed on a GPU in those days"),
                                               tr("Look further back, or choose a class model."));
                    });
                }
            } catch (const Failure& mistake) {
                deliver([this, words = text(mistake.what())] {
                    results_->show_message(tr("One figure needs another look"), words);
                });
            }
        });
}

} // namespace warproom::desktop
