#include "app/desktop/slurm/slurm_page.hpp"

#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/record_table.hpp"
#include "app/desktop/widgets/table_card.hpp"
#include "core/lab/pool_rules.hpp"
#include "core/protocol/slurm/routes.hpp"

#include <QLineEdit>
#include <QSpinBox>

namespace warproom::desktop {
namespace {

using Cell = RecordModel::Cell;
using Ids = TableCard::Ids;
using enum TableCard::Needs;

/// A dialog's fields, each tied to one of the settings.
class SettingsForm {
public:
    SettingsForm(Dialog& dialog, SlurmSettings settings) : dialog_(&dialog), settings_(std::move(settings)) {}

    void begin_row() { row_ = dialog_->add_row(); }

    void add_word(const QString& caption, const char* name, std::optional<std::string> SlurmSettings::* field,
                  const QString& hint) {
        auto* line = new QLineEdit(text((settings_.*field).value_or("")));
        line->setPlaceholderText(hint);
        dialog_->add_field(caption, name, line, row_);
        readers_.emplace_back([line, field](SlurmSettings& settings) {
            settings.*field = typed(*line).empty() ? std::nullopt : std::optional(typed(*line));
        });
    }

    void add_number(const QString& caption, const char* name, int SlurmSettings::* field, int least, int most,
                    const QString& unit = {}) {
        QSpinBox* box = dialog_->add_number(caption, name, settings_.*field, least, most, row_);
        box->setSuffix(unit);
        readers_.emplace_back([box, field](SlurmSettings& settings) { settings.*field = box->value(); });
    }

    void add_memory(const QString& caption, const QString& unit, const QString& when_empty) {
        QSpinBox* box =
            dialog_->add_number(caption, "memory", settings_.memory_gib.value_or(0), 0, 16384, row_);
        box->setSuffix(unit);
        box->setSpecialValueText(when_empty);
        readers_.emplace_back([box](SlurmSettings& settings) {
            settings.memory_gib = box->value() > 0 ? std::optional(box->value()) : std::nullopt;
        });
    }

    SlurmSettings read() const {
        SlurmSettings settings;
        for (const auto& reader : readers_) {
            reader(settings);
        }
        return settings;
    }

private:
    Dialog* dialog_;
    SlurmSettings settings_;
    QBoxLayout* row_ = nullptr;
    std::vector<std::function<void(SlurmSettings&)>> readers_;
};

class SlurmPage : public Page {
    Q_DECLARE_TR_FUNCTIONS(SlurmPage)

public:
    explicit SlurmPage(LabLink& link)
        : Page(link, tr("Slurm"),
               tr("A pool borrows the cluster’s GPUs for its classes, and when its queue grows.")),
          pools_(new TableCard(tr("Pools that borrow"), "slurm_pools",
                               {{tr("Pool")},
                                {tr("Partition")},
                                {tr("Account")},
                                {tr("GPUs a job"), true},
                                {tr("Time limit"), true},
                                {tr("Most jobs"), true},
                                {tr("For a class"), true},
                                {tr("Kept idle"), true}},
                               {1, 2},
                               new EmptyState("pool", tr("No pool borrows yet"),
                                              tr("“Borrow for a pool” says what to ask the cluster for.")))),
          jobs_(new TableCard(
              tr("Jobs"), "slurm_jobs",
              {{tr("Submitted")},
               {tr("Job")},
               {tr("Pool")},
               {tr("State")},
               {tr("Host")},
               {tr("When")},
               {tr("Reason")}},
              {6},
              new EmptyState("server", tr("No jobs yet"),
                             tr("The hub submits one before a class, or when runs are waiting.")))) {
        add_action(make_button(tr("Borrow for a pool"), "add_slurm_pool", "primary", "plus"),
                   [this] { edit(nullptr); });
        pools_->add_action(
            tr("Edit…"), "change_slurm_pool", one,
            [this](const Ids& ids) { edit(find_by_id(status_.pools, PoolId{ids.front()})); }, true);
        pools_->add_action(tr("Stop borrowing…"), "remove_slurm_pool", one,
                           [this](const Ids& ids) { remove(PoolId{ids.front()}); });
        jobs_->add_action(tr("Release…"), "release_job", some, [this](const Ids& ids) { release(ids); });
        jobs_->table().sortByColumn(0, Qt::DescendingOrder);
        jobs_->on_selection([this] { show_reason(); });
        reason_->setObjectName("slurm_reason");
        reason_->setTextInteractionFlags(Qt::TextSelectableByMouse);
        reason_->hide();
        jobs_->body().addWidget(reason_);
        body().addWidget(problem_);
        body().addWidget(pools_, 2);
        body().addWidget(jobs_, 3);
        connect(again_, &QPushButton::clicked, this, [this] { refresh(); });
        refresh_on(&LabLink::lab_changed);
    }

    void refresh() override {
        link().ask(
            api::GetSlurm{}, this, [this](api::SlurmStatus status) { show_status(std::move(status)); },
            [](const Failure&) {}); // a banner says when the hub is away
    }

private:
    static Status status_of(SlurmState state) {
        switch (state) {
        case SlurmState::submitting:
            return {tr("Submitting"), "send", Tone::neutral};
        case SlurmState::pending:
            return {tr("Pending"), "clock", Tone::warning};
        case SlurmState::starting:
            return {tr("Starting"), "play", Tone::neutral};
        case SlurmState::serving:
            return {tr("Serving"), "dot", Tone::good};
        case SlurmState::draining:
            return {tr("Draining"), "pause", Tone::warning};
        case SlurmState::released:
            return {tr("Released"), "tick", Tone::neutral};
        case SlurmState::refused:
            return {tr("Refused"), "cross", Tone::bad};
        case SlurmState::preempted:
            return {tr("Pre-empted"), "warning", Tone::warning};
        case SlurmState::cancelled:
            return {tr("Cancelled"), "stop", Tone::neutral};
        case SlurmState::timed_out:
            return {tr("Timed out"), "clock", Tone::warning};
        case SlurmState::failed:
            return {tr("Failed"), "cross", Tone::bad};
        case SlurmState::ended:
            break;
        }
        return {tr("Ended"), "ring", Tone::neutral};
    }

    static Cell when_cell(const SlurmJob& job) {
        const QString form = job.state == SlurmState::pending ? tr("Starts %1")
                             : is_live(job.state)             ? tr("Until %1")
                                                              : tr("Ended %1");
        return {.text = job.until ? form.arg(Wording::moment(*job.until)) : Wording::unknown(),
                .sort_key = job.until.value_or(0),
                .faint = !job.until};
    }

    void show_status(api::SlurmStatus status) {
        status_ = std::move(status);
        problem_->show_message(text(status_.problem.value_or("")));
        problem_->setVisible(status_.problem.has_value());
        std::vector<RecordModel::Row> rows;
        rows.reserve(status_.pools.size());
        for (const auto& [id, name, settings] : status_.pools) {
            rows.push_back(
                {number(id),
                 {{.text = text(name), .icon = "pool"},
                  RecordModel::optional_cell(settings.partition, tr("Slurm’s default")),
                  RecordModel::optional_cell(settings.account, tr("Slurm’s default")),
                  {text(std::to_string(settings.gpus) + " " + settings.gpu_type.value_or("")).trimmed(),
                   settings.gpus},
                  {text(format_duration(settings.minutes * 60.0)), settings.minutes},
                  RecordModel::number_cell(settings.most_jobs),
                  RecordModel::number_cell(settings.class_jobs),
                  {text(format_duration(settings.idle_seconds)), settings.idle_seconds}}});
        }
        pools_->set_rows(std::exchange(rows, {}));
        for (const SlurmJob& job : status_.jobs) {
            rows.push_back({number(job.id),
                            {RecordModel::moment_cell(job.submitted),
                             {.text = job.slurm_id ? QString::number(*job.slurm_id) : Wording::unknown(),
                              .sort_key = static_cast<qlonglong>(job.slurm_id.value_or(0)),
                              .faint = !job.slurm_id},
                             {text(job.pool)},
                             RecordModel::badge_cell(status_of(job.state)),
                             RecordModel::optional_cell(job.host, Wording::unknown()),
                             when_cell(job),
                             {text(job.reason)}}});
        }
        jobs_->set_rows(std::move(rows));
        show_reason();
    }

    /// Its cell is often too narrow for it.
    void show_reason() {
        const Ids ids = jobs_->selected();
        const SlurmJob* job = ids.size() == 1 ? find_by_id(status_.jobs, SlurmJobId{ids.front()}) : nullptr;
        reason_->setText(job != nullptr ? text(job->reason) : QString());
        reason_->setVisible(!reason_->text().isEmpty());
    }

    void edit(const SlurmPool* pool) {
        auto* dialog = new Dialog(pool != nullptr ? tr("Borrowing for %1").arg(text(pool->name))
                                                  : tr("Borrow for a pool"),
                                  "slurm_dialog", this, 640);
        const QLineEdit* name = nullptr;
        if (pool == nullptr) {
            QStringList others;
            for (const Pool& other : link().lab().pools) {
                if (find_by_id(status_.pools, other.id) == nullptr) {
                    others << text(other.name);
                }
            }
            name = dialog->add_text_or_choice(tr("Pool, or the name of a new one"), "name", others, {});
        }
        using S = SlurmSettings;
        const QString usual = tr("Default");
        SettingsForm form(*dialog, pool != nullptr ? pool->settings : S());
        form.begin_row();
        form.add_word(tr("Partition"), "partition", &S::partition, usual);
        form.add_word(tr("Account"), "account", &S::account, usual);
        form.add_word(tr("QOS"), "qos", &S::qos, usual);
        form.add_word(tr("GPU type"), "gpu_type", &S::gpu_type, tr("Any"));
        form.begin_row();
        form.add_number(tr("GPUs a job"), "gpus", &S::gpus, 1, 64);
        form.add_number(tr("CPUs a job"), "cpus", &S::cpus, 1, 1024);
        form.add_memory(tr("Memory a job"), tr(" GiB"), usual);
        form.add_number(tr("Time limit"), "minutes", &S::minutes, 1, 7 * 24 * 60, tr(" min"));
        form.begin_row();
        form.add_number(tr("Most jobs at once"), "most_jobs", &S::most_jobs, 1, 100);
        form.add_number(tr("Add a job when runs have queued for"), "queue", &S::queue_seconds, 0, 86400,
                        tr(" s"));
        form.begin_row();
        form.add_number(tr("Jobs for a class"), "class_jobs", &S::class_jobs, 0, 100);
        form.add_number(tr("Submitted before it by"), "lead", &S::lead_minutes, 0, 1440, tr(" min"));
        form.add_number(tr("Released when idle for"), "idle", &S::idle_seconds, 5, 86400, tr(" s"));
        dialog->add_note(tr("A class is any entry of the timetable that gives this pool. Jobs that have been "
                            "submitted stay as they are."));
        dialog->open_with(tr("Save"), [this, dialog, form, name, known = pool != nullptr ? pool->name : ""] {
            dialog->submit(link(), api::SaveSlurmPool{name != nullptr ? typed(*name) : known, form.read()});
        });
    }

    void remove(PoolId id) {
        if (const SlurmPool* pool = find_by_id(status_.pools, id)) {
            Dialog::confirm(
                this, tr("Stop borrowing for %1?").arg(text(pool->name)),
                tr("Its jobs end once their runs have. The pool stays, with its own devices and its "
                   "assignments."),
                tr("Stop borrowing"),
                [this, id](Dialog& dialog) { dialog.submit(link(), api::RemoveSlurmPool{id}); });
        }
    }

    void release(const Ids& ids) {
        std::vector<api::ReleaseSlurmJob> requests;
        for (const SlurmJob& job : status_.jobs) {
            if (is_live(job.state) && std::ranges::count(ids, number(job.id)) != 0) {
                requests.push_back({job.id});
            }
        }
        if (requests.empty()) {
            emit link().refused(tr("Only a job that is pending or running can be released."));
            return;
        }
        Dialog::confirm(
            this,
            requests.size() == 1 ? tr("Release this job?") : tr("Release %1 jobs?").arg(requests.size()),
            tr("Runs that have started finish first. If a class or the queue still needs a job, the hub "
               "submits another."),
            tr("Release"), [this, requests](Dialog& dialog) { dialog.submit(link(), requests); });
    }

    QPushButton* again_ = make_button(tr("Look again"), "refresh_slurm");
    Banner* problem_ = new Banner("slurm_problem", Tone::warning, again_);
    TableCard* pools_;
    TableCard* jobs_;
    QLabel* reason_ = make_paragraph();
    api::SlurmStatus status_;
};

} // namespace

Page* make_slurm_page(LabLink& link) {
    return new SlurmPage(link);
}

} // namespace warproom::desktop
